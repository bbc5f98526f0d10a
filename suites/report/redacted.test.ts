import { afterEach, expect, test, vi } from "vitest";
import { resultOf } from "../../harness/conformance/result.ts";
import { CheckStop, quote } from "../../harness/conformance/verdict.ts";
import { lint } from "../../harness/entries/index.ts";
import { redactedArgs, redactorFor } from "../../harness/redact/conversation.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { matchers } from "../../harness/vitest/matchers.ts";
import { entryOf } from "../../harness/wire/entry.ts";
import { agentOf, INITIALIZE, NEW_SESSION, prompt, start } from "../replay/support.ts";

const SECRET = "5d1c9e07b3a846f2c0d7e19a4b68f352";
const START = SECRET.slice(0, 6);
const mcpServers = [{ name: "m", command: "/m", args: [], env: [{ name: "SERVICE_TOKEN", value: SECRET }] }];
const GIVES_IT_AWAY = { ...NEW_SESSION, params: { cwd: "/live", mcpServers } };

afterEach(() => vi.unstubAllEnvs());

const entriesOf = (...lines) =>
  lines.map(([from, line], index) =>
    entryOf(from, typeof line === "string" ? line : JSON.stringify({ jsonrpc: "2.0", ...line }), index + 1),
  );

/** The stray line comes before the field that gives its secret away, and a rule's quote cuts the secret short. */
const STRAY = entriesOf(
  ["host", INITIALIZE],
  ["agent", { id: "a", result: { protocolVersion: 1 } }],
  ["agent", `${"debug ".repeat(8)}${SECRET}`],
  ["host", GIVES_IT_AWAY],
  ["agent", { id: "b", result: { sessionId: "s" } }],
);

test.each([
  ["a list", () => STRAY],
  ["an iterator", () => STRAY.values()],
])("a finding in %s quotes no part of a secret", (_, entries) => {
  const [finding, ...others] = lint(entries());
  expect([finding.line, others]).toEqual([3, []]);
  expect(finding.message).toMatch(/debug __REDACT/);
});

test("a matcher's failure shows no secret", () => {
  const subject = {
    streams() {},
    entries: () => [
      ...STRAY,
      ...entriesOf(
        ["host", { id: "c", method: "session/prompt", params: { sessionId: "s", prompt: [] } }],
        ["agent", { id: "c", error: { code: -32603, message: `It refused ${SECRET}` } }],
      ),
    ],
  };
  expect(matchers.toConform(subject, { side: "agent" }).message()).toMatch(/debug __REDACT/);
  expect(matchers.toHaveOutcome(subject, "completed").message()).toContain("It refused __REDACTED__");
});

test("a check's message is redacted before its quote is cut, and its own words stay", () => {
  const verdict = new CheckStop("fail", `It said ${quote(`${"x ".repeat(115)}${SECRET} and more`)}, twice.`, 4);
  const check = { id: "auth/token", level: "MUST", requires: "It never shows a password or a token." };
  const attempt = { verdict, findings: [], entries: STRAY, output: `log ${SECRET}`, ms: 0 };
  const result = resultOf(check, attempt, { redactor: new Redactor() });
  expect(result).toMatchObject({ ...check, message: expect.stringMatching(/ __REDACT\w*…, twice\.$/) });
  expect(result.frames.find(({ marked }) => marked).text).toContain('"value":"__REDACTED__"');
  expect(JSON.stringify(result)).not.toContain(START);
});

test.each([
  ["an earlier frame's field", GIVES_IT_AWAY, {}],
  ["the environment", NEW_SESSION, { DEPLOY_TOKEN: SECRET }],
])("a verdict shows no secret from %s, on either side", (_, session, env) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { player, send } = agentOf(script((s) => start(s).prompt(`Use ${SECRET}`).endTurn()));
  send(INITIALIZE, session);
  const pending = player.verdict;
  const [reply] = send(prompt(`Take ${SECRET}`));
  expect([pending.status, player.verdict.status]).toEqual(["pending", "mismatch"]);
  expect(player.verdict.message).toMatch(/expected "Use __REDACTED__"\n.*received "Take __REDACTED__"/);
  expect(JSON.stringify([pending, player.verdict, reply])).not.toContain(START);
});

test.each([
  [["--api-key", SECRET]],
  [[`--api-key=${SECRET}`]],
  [["env", `SERVICE_TOKEN=${SECRET}`]],
  [["--host", `my-host --token '${SECRET}' {agent}`]],
])("a secret in the command line %j is known for the whole run", (args) => {
  const redactor = redactorFor({}, args);
  expect(redactor.branch().text(`It is ${SECRET}.`)).toBe("It is __REDACTED__.");
  expect(redactedArgs(args, redactor).join(" ")).not.toContain(START);
});
