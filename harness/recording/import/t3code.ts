import { parseExact, stringifyExact } from "../../wire/exact-json.ts";
import { InputError } from "../../wire/input-error.ts";
import { asObject } from "../../wire/json.ts";
import { otherSide, type Side } from "../../wire/message.ts";
import type { Captured } from "../capture.ts";
import { sampleOf } from "../placeholders.ts";
import { contentLines, parseObject, type Source } from "../source.ts";

/** A replay script of T3 Code. Its frames have no ids: a response answers the oldest open request of its method. */
export function* t3codeLines(source: Source): Generator<Captured> {
  const open = new Map<string, number[]>();
  for (const place of contentLines(source)) {
    // The normaliser turns these samples into our own placeholders.
    const text = place.text
      .replaceAll("<any>", String(sampleOf("any")))
      .replaceAll("<workspace>", String(sampleOf("cwd")));
    const { type, frame, status } = parseObject(text, place, parseExact);
    if (type === "transcript_start") continue;
    if (type === "runtime_exit") {
      yield { value: { from: "stderr", line: "", exit: status === "success" ? 0 : 1 }, place };
      open.clear();
      continue;
    }
    const { kind, method, params, result, error } = asObject(frame);
    if ((type !== "expect_outbound" && type !== "emit_inbound") || typeof method !== "string") {
      throw new InputError("this is not an entry of a T3 Code script. Remove it, or check --from.", place);
    }
    const from: Side = type === "expect_outbound" ? "host" : "agent";
    const key = `${kind === "response" ? otherSide(from) : from} ${method}`;
    const waiting = open.get(key) ?? [];
    open.set(key, waiting);
    if (kind === "request") waiting.push(place.line);
    const id = kind === "response" ? waiting.shift() : kind === "request" ? place.line : undefined;
    if (kind === "response" && id === undefined)
      throw new InputError(`this answers ${method}, which nobody has asked. Mend the script.`, place);
    const body =
      kind !== "response" ? { method, params } : error === undefined ? { result: result ?? null } : { error };
    yield { value: { from, line: stringifyExact({ jsonrpc: "2.0", id, ...body }) }, place };
  }
}
