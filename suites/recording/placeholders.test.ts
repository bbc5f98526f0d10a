import * as fc from "fast-check";
import { expect, test } from "vitest";
import { escapeText, fillJson, fillText, sampleValue } from "../../harness/recording/placeholders.ts";
import { InputError } from "../../harness/wire/input-error.ts";

const PIECES = ["{", "}", "{{", "}}", "!", "|", ".", "1", "0", "cwd", "pid", "session", "any", "url", "constructor"];
const text = fc.string({ unit: fc.constantFrom(...PIECES, '"', "\\", "\n", ":", ",", "é", "{{cwd}}", "{{pid.1}}") });
const RUNS = { numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };

function attempt(fill) {
  try {
    return fill();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

test("any text comes back unchanged once it is escaped", () => {
  fc.assert(
    fc.property(text, (given) => {
      expect(fillText(escapeText(given), sampleValue)).toBe(given);
      expect(JSON.parse(fillJson(JSON.stringify([escapeText(given)]), sampleValue))).toEqual([given]);
    }),
    RUNS,
  );
});

test("filling a line as JSON agrees with filling its strings, or both refuse it", () => {
  const values = (placeholder) => (placeholder.kind === "cwd" ? 'C:\\a "b"\n{{pid.1}}' : sampleValue(placeholder));
  fc.assert(
    fc.property(text, (given) => {
      const inJson = attempt(() => String(JSON.parse(fillJson(JSON.stringify({ given }), values)).given));
      expect(inJson).toBe(attempt(() => fillText(given, values)));
    }),
    RUNS,
  );
});

test("a number keeps its type only where it fills a value", () => {
  const line = JSON.stringify({ a: "{{pid.1}}", b: "pid {{pid.1}}", c: "{{pid.1|text}}", "{{pid.1}}": 0 });
  expect(JSON.parse(fillJson(line, () => 7))).toEqual({ a: 7, b: "pid 7", c: "7", 7: 0 });
});
