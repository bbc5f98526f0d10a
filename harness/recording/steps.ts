import { stringifyExact } from "../wire/exact-json.ts";
import { InputError, type Place } from "../wire/input-error.ts";
import { isObject, type Json, type JsonObject } from "../wire/json.ts";
import { FORMAT_VERSION, type Header, type Recording, type Step } from "./format.ts";

const STEP_SHAPES: Record<string, { takes: string; accepts(value: Json | undefined): boolean }> = {
  host: { takes: "a message object", accepts: isObject },
  agent: { takes: "a message object", accepts: isObject },
  wait: { takes: "milliseconds", accepts: (value) => typeof value === "number" && value >= 0 },
  stderr: { takes: "a string", accepts: (value) => typeof value === "string" },
  raw: { takes: "base64", accepts: (value) => typeof value === "string" && !/[^A-Za-z0-9+/=]/.test(value) },
  exit: { takes: "an exit code", accepts: (value) => Number.isInteger(value) },
  restart: { takes: "true", accepts: (value) => value === true },
};

/** Checks that a parsed line is a step. */
export function toStep(value: JsonObject, place: Place): Step {
  for (const key in value) {
    const shape = Object.hasOwn(STEP_SHAPES, key) ? STEP_SHAPES[key] : undefined;
    if (!shape) continue;
    if (!shape.accepts(value[key])) throw new InputError(`"${key}" takes ${shape.takes}.`, place);
    return value as Step;
  }
  throw new InputError(`this is not a step. A step has one of: ${Object.keys(STEP_SHAPES).join(", ")}.`, place);
}

/** Checks that a parsed first line is a header which this release can read. */
export function toHeader(value: JsonObject, place: Place): Header {
  const version = value.acpReplay;
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) {
    throw new InputError(`a recording starts with a header, such as {"acpReplay":${FORMAT_VERSION}}.`, place);
  }
  if (version > FORMAT_VERSION) {
    const cause = `this file has format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade acp-replay.`;
    throw new InputError(cause, place);
  }
  return value as unknown as Header;
}

/** A recording as the text of its file. */
export function formatRecording({ header, steps }: Recording): string {
  return `${[header, ...steps].map(stringifyExact).join("\n")}\n`;
}
