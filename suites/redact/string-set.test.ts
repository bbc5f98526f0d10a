import * as fc from "fast-check";
import { expect, test } from "vitest";
import { StringSet } from "../../harness/redact/string-set.ts";

// "ɡ" has the low byte of "a", which is all that the first look sees.
const unit = fc.constantFrom("a", "b", "-", "é", "ɡ", "🙂");

test("finds what a plain search finds", () => {
  const cues = fc.uniqueArray(fc.string({ unit, minLength: 2, maxLength: 12 }), { minLength: 1 });
  fc.assert(
    fc.property(cues, fc.array(fc.oneof(unit, fc.nat())), (given, pieces) => {
      const text = pieces.map((piece) => (typeof piece === "number" ? given[piece % given.length] : piece)).join("");
      const found = [];
      new StringSet(given.map((cue) => [cue, cue])).each(text, (cue, start) => found.push(`${start} ${cue}`));
      const expected = given.flatMap((cue) =>
        text.split("").flatMap((_, start) => (text.startsWith(cue, start) ? `${start} ${cue}` : [])),
      );
      expect(found.sort()).toEqual(expected.sort());
    }),
    { numRuns: 1000 },
  );
});
