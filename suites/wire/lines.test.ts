import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter, OVERSIZE } from "../../harness/wire/lines.ts";

function split(chunks, limit?) {
  const splitter = new LineSplitter(limit);
  return [...chunks.flatMap((chunk) => splitter.push(chunk)), ...splitter.end()];
}

test("keeps carriage returns, blank lines, bytes that are not UTF-8 and a last line with no newline", () => {
  const bytes = Buffer.concat([Buffer.from("a\r\n\n"), Buffer.from([0xff, 10]), Buffer.from("日本")]);
  expect(split([bytes])).toEqual(["a\r", "", Buffer.from([0xff]), "日本"]);
});

test("reports a line past the limit at once, and goes on after it", () => {
  const splitter = new LineSplitter(4);
  expect(splitter.push(Buffer.from("12345"))).toEqual([OVERSIZE]);
  expect(splitter.push(Buffer.from("678\nok\n"))).toEqual(["ok"]);
});

test("any chunking of the bytes gives the same lines", () => {
  const piece = fc.oneof(
    fc.constantFrom("\n", "\r\n", "é", "😀", "{}").map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 4 }).map((bytes) => Buffer.from(bytes)),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), fc.array(fc.nat(120)), (pieces, cuts) => {
      const bytes = Buffer.concat(pieces);
      const ends = [0, ...cuts.toSorted((a, b) => a - b), Number.POSITIVE_INFINITY];
      const chunks = ends.slice(1).map((end, index) => bytes.subarray(ends[index], end));
      expect(split(chunks, 16)).toEqual(split([bytes], 16));
    }),
    { numRuns: 1000 },
  );
});
