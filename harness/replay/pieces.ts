import type { Modifiers } from "../recording/format.ts";

const MAX_CUT_CHARACTERS = 4;

/** Cuts a line as its step's `split` says. */
export function piecesOf(line: string, split: NonNullable<Modifiers["split"]>): Buffer[] {
  const bytes = Buffer.from(line);
  const offsets =
    typeof split === "number"
      ? Array.from({ length: Math.floor(bytes.length / split) }, (_, index) => (index + 1) * split)
      : split === "characters"
        ? insideCharacters(bytes)
        : split.toSorted((one, other) => one - other);
  return [0, ...offsets]
    .map((start, index) => bytes.subarray(start, offsets[index]))
    .filter(({ length }) => length > 0);
}

/** An offset inside each of the first characters that take several bytes. */
function insideCharacters(bytes: Buffer): number[] {
  const offsets: number[] = [];
  for (let at = 0; at < bytes.length && offsets.length < MAX_CUT_CHARACTERS; at++) {
    if ((bytes[at] as number) >= 0xc0) offsets.push(at + 1);
  }
  return offsets;
}
