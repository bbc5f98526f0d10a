import type { Frame } from "../../protocol/connection.ts";
import { CODES } from "../../protocol/error-codes.ts";
import { speakerOf } from "../../protocol/versions.ts";
import { asObject, type JsonObject } from "../../wire/json.ts";
import { fail, quote, type warn } from "../verdict.ts";

/** The error of a response, or of a v2 idle state that reports a failure. */
export function errorOf({ message, update }: Frame): JsonObject | undefined {
  if (update?.stopReason === "error") return asObject(update.error);
  return message.error === undefined ? undefined : asObject(message.error);
}

/** Whether the agent says or does something in this frame. */
export function isOutput({ updateKind }: Frame): boolean {
  return (speakerOf(updateKind) ?? "user") !== "user" || updateKind?.startsWith("tool_call") === true;
}

/** The result of a response. An error fails the check. `what` names the request. */
export function accepted(response: Frame, what: string | undefined = response.method): JsonObject {
  const error = errorOf(response);
  return error ? fail(`The agent refused ${what}: ${quote(error)}.`, response) : response.body;
}

/** The error of a response. A result fails the check. */
export function refused(response: Frame, what: string): JsonObject {
  return errorOf(response) ?? fail(`The agent accepted ${what}, where an error is due.`, response);
}

/** The commonest refusal that is due: -32602. */
export function refusedAsInvalid(response: Frame, what: string): void {
  refusedWith(CODES.invalidParams, response, what);
}

/** Like `refused`, and another code than `code` ends the check with `otherwise`. */
export function refusedWith(code: number, response: Frame, what: string, otherwise: typeof warn = fail): JsonObject {
  const error = refused(response, what);
  if (error.code !== code) otherwise(`The agent refused ${what} with ${quote(error.code)}, not ${code}.`, response);
  return error;
}
