import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseExact, stringifyExact } from "../../harness/wire/exact-json.ts";
import { replaceSpans } from "../../harness/wire/spans.ts";
import { LONG, Spellings } from "../../harness/wire/spellings.ts";

const PADDING = "x".repeat(LONG);
const USUAL = ["a", "u", "/", "é", "\\\\", '\\"', "\\n", "\\t", "\\u001b", "\\u0000"];
const UNUSUAL = ["\\/", "\\u00e9", "\\u001B", "\\u000a", "\\ud83d\\ude42"];
const token = (units) =>
  fc.string({ unit: fc.constantFrom(...units), maxLength: 30 }).map((s) => `"${s}${PADDING}${s}"`);

test("numbers keep their spelling, beside a long string too", () => {
  for (const text of ["short", PADDING]) {
    const line = `{"a":[9007199254740993,1.0,-0,1e3,2],"b":"1.0 ${text}"}`;
    expect(stringifyExact(parseExact(line))).toBe(line);
  }
});

test("numbered keys keep their order, in a copy too", () => {
  const line = '{"a":{"b":1,"2":2,"1":3}}';
  expect(stringifyExact({ a: { ...parseExact(line).a } })).toBe(line);
});

test("long strings, as keys and values and however escaped, read and write as plain JSON does", () => {
  fc.assert(
    fc.property(token([...USUAL, ...UNUSUAL]), token(USUAL), (first, second) => {
      const line = `{"1":${second},"a":${first}, "a":${second}, ${first} :[${first}]}`;
      for (const spellings of [undefined, new Spellings()])
        expect(stringifyExact(parseExact(line, spellings), spellings) === JSON.stringify(JSON.parse(line))).toBe(true);
    }),
    { numRuns: 50 },
  );
});

test("an edit to a long string is made to its spelling too", () => {
  const cuts = fc.array(fc.tuple(fc.nat(5), fc.nat(5), fc.constantFrom("", "b", '"\n')), { maxLength: 8 });
  fc.assert(
    fc.property(token(USUAL), cuts, (json, steps) => {
      let reached = 0;
      const edits = steps.map(([gap, length, text]) => {
        reached += gap + length;
        return { start: reached - length, end: reached, text };
      });
      const spellings = new Spellings();
      const result = replaceSpans(parseExact(json, spellings), edits, ({ text }) => text, undefined, spellings);
      expect(spellings.of(result) === JSON.stringify(result)).toBe(true);
    }),
    { numRuns: 300 },
  );
});

test.each([`["${PADDING}`, `["${PADDING}\\q"]`, `["${PADDING}\n"]`, `["${PADDING}"`])(
  "bad JSON %# is refused",
  (line) => {
    expect(() => parseExact(line)).toThrow(SyntaxError);
  },
);
