import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import * as fc from "fast-check";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { readConversation } from "../../harness/recording/conversation.ts";
import { textSource } from "../../harness/recording/source.ts";
import { formatRecording, toHeader, toStep } from "../../harness/recording/steps.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { InputError } from "../../harness/wire/input-error.ts";
import { agentOf, INITIALIZE, NEW_SESSION, prompt, start } from "../replay/support.ts";
import { packagePath } from "../support/index.ts";

const ajv = new Ajv2020().addSchema(JSON.parse(readFileSync(packagePath("schemas/line.schema.json"), "utf8")), "line");
const HEADER = '{"acpReplay":1}\n';
const chunk = (text) =>
  `{"agent":{"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"text":"${text}"}}}}}\n`;

const READERS = {
  reader: (text) => [...readConversation(textSource(text, "a")).entries],
  "exact reader": (text) => [...readConversation(textSource(text, "a"), { exact: true }).entries],
  player: (text) => agentOf(textSource(text, "a")).send(INITIALIZE, NEW_SESSION, prompt("Hi")),
};

/** The message of the `InputError` that `read` throws, if any. Another error is a fault of ours. */
function refusalOf(read) {
  try {
    read();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

test.each([
  ["", "a: this file is empty"],
  ['{"wait":1}', "a:1: a recording starts with a header"],
  ['{"acpReplay":2}', "a:1: this file has format 2, and this release reads up to 1"],
  ['{"acpReplay":1,"masks":"x"}', 'a:1: "masks" takes a list'],
  [`${HEADER}\n{"host":{"id":1,"meth`, "a:3: this line is cut off"],
  [`${HEADER}<<<<<<< HEAD`, "a:2: this is a merge conflict marker"],
  [`${HEADER}[]`, "a:2: each line must be one JSON object"],
  [`${HEADER}{"client":{}}`, "a:2: this is not a step"],
  [`${HEADER}{"host":{},"optinal":true}`, 'a:2: "optinal" cannot stand beside "host"'],
  [`${HEADER}{"wait":"1s"}`, 'a:2: "wait" takes milliseconds'],
  [`${HEADER}{"host":{"id":${"[".repeat(600)}${"]".repeat(600)}}}`, "a:2: this line nests deeper than the limit"],
  [HEADER + chunk("a") + chunk("b") + chunk("{{sesion.1}}"), "a:4: unknown placeholder {{sesion.1}}"],
  [HEADER + chunk("a") + chunk("b") + chunk("\\x"), "a:4: this line is not JSON"],
  [HEADER + chunk("a") + chunk("b") + chunk("\t"), "a:4: this line is not JSON"],
  [HEADER + chunk("a") + chunk("b") + chunk('"'), "a:4: this line is not JSON"],
])("every reader refuses case %#", (text, words) => {
  for (const [name, read] of Object.entries(READERS))
    expect(
      refusalOf(() => read(text)),
      name,
    ).toContain(words);
});

test("a number may have any spelling", () => {
  const text = `${HEADER}{"wait":1.0e1}\n{"agent":{"method":"_a"},"split":4.0}\n{"exit":1.0}`;
  for (const read of Object.values(READERS)) expect(read(text).length).toBeGreaterThan(0);
  expect(agentOf(textSource(text)).drain()).toEqual([{ wait: 10 }, expect.any(Array), { exit: 1 }]);
});

test("a file ends at the mark of an unfinished line", () => {
  expect(READERS.reader(`${HEADER}{"wait":1}\n\u0004{"ho\nleft over`)).toMatchObject([{ kind: "wait" }]);
});

test("a damaged file is read or refused, and the player refuses what the reader does", () => {
  const whole = formatRecording(
    script((s) => start(s).prompt().say("a", "é\n", "{{cwd}}", "d", "e").wait(1).raw("x\n").stderr("e").endTurn()),
  );
  const insert = fc.constantFrom(
    "",
    '"',
    "\\",
    "{{",
    "}}",
    "{",
    "}",
    "[",
    ",",
    ":",
    "\n",
    "\t",
    " ",
    "null",
    "1.0",
    "{{x}}",
  );
  const damage = fc.record({ at: fc.nat(whole.length), remove: fc.nat(2), insert });
  const property = fc.property(fc.noBias(fc.array(damage, { minLength: 1, maxLength: 2 })), (damages) => {
    const text = damages.reduce(
      (was, { at, remove, insert }) => was.slice(0, at) + insert + was.slice(at + remove),
      whole,
    );
    const [place, ...others] = Object.values(READERS).map((read) => refusalOf(() => read(text))?.split(" ")[0]);
    expect(others).toEqual([place, place]);
  });
  fc.assert(property, { numRuns: Number(process.env.FUZZ_RUNS ?? 500) });
});

test("any JSON in a message is played or refused", () => {
  const keys = fc.constantFrom(
    ..."sessionId update sessionUpdate text requestId options outcome prompt __proto__".split(" "),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom("{{any}}", "{{cwd|url}}", "{{pid.1}}", "state_update", "\ud800"),
      fc.array(fc.tuple(keys, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
    ),
  }));
  const method = fc.constantFrom("initialize", "session/update", "session/prompt", "$/cancel_request", 7);
  const message = fc.record(
    { id: fc.oneof(fc.nat(1), value), method, params: value, result: value },
    { requiredKeys: [] },
  );
  const steps = fc.array(fc.tuple(fc.constantFrom("host", "agent"), message), { maxLength: 6 });
  const property = fc.property(steps, fc.array(message, { maxLength: 2 }), (pairs, strays) => {
    const { player, send, drain } = agentOf({
      header: { acpReplay: 1 },
      steps: pairs.map(([from, it]) => ({ [from]: it })),
    });
    drain();
    send(...pairs.filter(([from]) => from === "host").map(([, it]) => it), ...strays);
    player.peerEnded();
    expect(player.stopped).toBe(true);
  });
  fc.assert(property, { numRuns: Number(process.env.FUZZ_RUNS ?? 500) });
});

test("the published schema accepts exactly the lines that the reader does", () => {
  const { header, step } = ajv.getSchema("line").schema.$defs;
  const value = fc.constantFrom(
    {},
    { name: 1 },
    true,
    false,
    null,
    0,
    1,
    2,
    -1,
    1.5,
    "host",
    "exact",
    "characters",
    "?",
    [],
    [1],
    [0],
    ["a"],
  );
  const cases = [
    ["header", toHeader, Object.keys(header.properties), { acpReplay: 1 }],
    ["step", toStep, step.oneOf.flatMap(({ properties }) => Object.keys(properties)), {}],
    ["step", toStep, Object.keys(step.oneOf[0].properties), { agent: {} }],
  ];
  for (const [name, read, keys, base] of cases) {
    const lines = fc.dictionary(fc.constantFrom(...keys, "other"), value, { maxKeys: 2, noNullPrototype: true });
    const property = fc.property(lines, (fields) => {
      const line = { ...base, ...fields };
      return ajv.validate(`line#/$defs/${name}`, line) === !refusalOf(() => read(line, { file: "a" }));
    });
    fc.assert(property, { numRuns: 1000 });
  }
});

test("the shipped recordings fit the schema", () => {
  const files = globSync("**/*.acp.jsonl", { cwd: packagePath("recordings"), absolute: true });
  const lines = files.flatMap((file) => readFileSync(file, "utf8").trim().split("\n"));
  expect(lines.length).toBeGreaterThan(0);
  expect(lines.filter((line) => !ajv.validate("line", JSON.parse(line)))).toEqual([]);
});
