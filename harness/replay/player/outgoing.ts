import type { Modifiers } from "../../recording/format.ts";
import { fillJson, type PlaceholderValues } from "../../recording/placeholders.ts";
import { parseExact, stringifyExact } from "../../wire/exact-json.ts";
import { asObject } from "../../wire/json.ts";
import type { Message, Side } from "../../wire/message.ts";
import type { PlannedStep } from "./planned-step.ts";

const MAX_CUT_CHARACTERS = 4;

/** A step's message as this run sends it, or nothing if it answers a request that this process never got. */
export function messageToSend(
  { text, kind, call, refers }: PlannedStep,
  side: Side,
  values: PlaceholderValues,
): Message | undefined {
  const message: Message = { jsonrpc: "2.0", ...asObject(asObject(parseExact(fillJson(text, values)))[side]) };
  if (message.jsonrpc === null) delete message.jsonrpc;
  if (refers?.liveId !== undefined) message.params = { ...asObject(message.params), requestId: refers.liveId };
  if (kind !== "response" || !call) return message;
  return call.liveId === undefined ? undefined : { ...message, id: call.liveId };
}

/** A message's line, whole or cut as `split` says. */
export function lineOf(message: Message, split?: Modifiers["split"]): Buffer | Buffer[] {
  const bytes = Buffer.from(`${stringifyExact(message)}\n`);
  if (split === undefined) return bytes;
  const offsets = offsetsOf(bytes, split);
  return [0, ...offsets]
    .map((start, index) => bytes.subarray(start, offsets[index]))
    .filter(({ length }) => length > 0);
}

function offsetsOf(bytes: Buffer, split: NonNullable<Modifiers["split"]>): number[] {
  if (Array.isArray(split)) return split.toSorted((one, other) => one - other);
  if (split !== "characters") return Array.from({ length: bytes.length / split }, (_, index) => (index + 1) * split);
  const offsets: number[] = [];
  for (let at = 0; at < bytes.length && offsets.length < MAX_CUT_CHARACTERS; at++) {
    // From this value up, a byte opens a character that has more.
    if ((bytes[at] as number) >= 0xc0) offsets.push(at + 1);
  }
  return offsets;
}
