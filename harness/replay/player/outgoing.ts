import type { Modifiers } from "../../recording/format.ts";
import { stringifyExact } from "../../wire/exact-json.ts";
import type { Message } from "../../wire/message.ts";
import type { Spellings } from "../../wire/spellings.ts";

const MAX_CUT_CHARACTERS = 4;

/** A message's line, whole or cut as `split` says. */
export function lineOf(message: Message, split?: Modifiers["split"], spellings?: Spellings): Buffer | Buffer[] {
  const bytes = Buffer.from(`${stringifyExact(message, spellings)}\n`);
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
