import { expect, test } from "vitest";
import { project, scripted } from "../verify/support.ts";

test.each([
  ["agent hello --verdict keep.acp.jsonl"],
  ["agent hello --verdict renamed.jsonl"],
  ["agent check/any --verdict keep.acp.jsonl"],
  ["show hello --html renamed.jsonl"],
  ["verify hello --junit renamed.jsonl"],
  ["shake hello -o keep.acp.jsonl -- false {agent}"],
  ["check host --junit keep.acp.jsonl -- false {agent}"],
  ["check host --junit host.js -- node host.js {agent}"],
  ["check host --update-baseline --baseline keep.acp.jsonl -- false {agent}"],
])("%s is refused, and changes no file", async (line) => {
  const files = { "keep.acp.jsonl": scripted(), "renamed.jsonl": scripted(), "host.js": "// mine" };
  const { run, snapshot } = project(files);
  const { stderr, exitCode } = await run(...line.split(" "));
  expect([stderr, exitCode]).toEqual([expect.stringContaining("would be overwritten"), 2]);
  expect(snapshot()).toEqual(files);
});

test.each([
  ["show hello", "completed"],
  ["classify hello", "turn 1: completed"],
  ["diff hello hello", "No difference"],
  ["lint hello .", "3 files"],
])("%s finds what it names", async (line, text) => {
  const { stdout, exitCode } = await project({ "a.acp.jsonl": scripted(), "b.acp.jsonl": scripted() }).run(
    ...line.split(" "),
  );
  expect([stdout, exitCode]).toEqual([expect.stringContaining(text), 0]);
});

test("among many files, verify lists only the one that lost a request", async () => {
  const whole = Array.from({ length: 20 }, (_, index) => [`${index}.acp.jsonl`, scripted()]);
  const lost = scripted().replace(/^.*session\/prompt.*\n/m, "");
  const { stdout } = await project({ ...Object.fromEntries(whole), "lost.acp.jsonl": lost }).run("verify");
  expect(stdout).toMatch(
    /^warn {2}lost.acp.jsonl\n +paired: lost.acp.jsonl:8: this response answers no request.*\n\n21 recordings: 20 passed/,
  );
});
