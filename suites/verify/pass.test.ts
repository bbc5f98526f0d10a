import { expect, test } from "vitest";
import { CUT_SHORT, UNFINISHED } from "../../harness/recording/unfinished.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { passOver } from "../../harness/verify/pass.ts";
import { recorded } from "./support.ts";

const SECRET = "Zq81xkP0vm27Lw";
const LINES = recorded().trimEnd().split("\n");

/** The pass over these lines, and how often they were read to their end. */
async function passed(lines) {
  let reads = 0;
  function* counted() {
    yield* lines;
    reads++;
  }
  const options = { readingOf: () => ({ dialect: {} }), agents: [], redactor: new Redactor() };
  return { ...(await passOver({ file: "a", lines: { [Symbol.iterator]: counted } }, options)), reads };
}

test("two reads answer every question", async () => {
  const pass = await passed(LINES);
  expect(pass).toMatchObject({ reads: 2, secrets: [], isCanonical: true, sizes: { frames: LINES.length - 1 } });
  expect(pass.golden.lines.at(-1)).toContain('"outcome":"completed"');
  expect(await passed(LINES.with(3, LINES[3].replace(":", ": ")))).toMatchObject({ reads: 2, isCanonical: false });
});

test("a secret that a later field gives away is found where it first stood, by one more read", async () => {
  const early = [`{"stderr":"see ${SECRET}"}`, `{"wait":1,"note":"see ${SECRET}"}`];
  expect(await passed([...LINES, ...early])).toMatchObject({ reads: 2, secrets: [] });
  const { reads, secrets } = await passed([
    ...LINES,
    ...early,
    `{"agent":{"method":"_x","params":{"apiKey":"${SECRET}"}}}`,
  ]);
  expect([reads, secrets.map(({ line }) => line - LINES.length)]).toEqual([3, [1, 2, 3]]);
});

test.each([[[]], [["{"]], [[UNFINISHED]]])("a file that was cut short is refused, after %j too", async (before) => {
  await expect(passed([...LINES, ...before, CUT_SHORT])).rejects.toThrow("could not write the rest");
});
