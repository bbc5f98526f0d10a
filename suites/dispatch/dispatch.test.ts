import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooseRuntime } from "../../harness/dispatch/runtime.ts";
import { dispatch } from "../../harness/entries/host.ts";
import { LAUNCHES } from "../../harness/vendors/launches.ts";
import { listening, stage } from "../host/support/play.ts";
import { apiKey, builtIn, KEY, limited, run, subscription, taskFile } from "../host/support/task.ts";
import { cli } from "../support/index.ts";

test.each([
  ["claude", "api_key", {}, "acp", "acp_runtime is unset for claude:api_key"],
  ["claude", "api_key", { "claude:api_key": true }, "acp", "acp_runtime is true"],
  ["claude", "api_key", { "claude:api_key": false }, "legacy", "acp_runtime is false"],
  ["claude", "api_key", { "claude:oauth": false }, "acp", "unset"],
  ["claude", "oauth", { "claude:oauth": true }, "legacy", "claude:oauth is legacy_only: a subscription"],
  ["codex", "api_key", {}, "acp", "unset"],
  ["codex", "oauth", {}, "legacy", "codex:oauth is legacy_only"],
  ["antigravity", "api_key", { "antigravity:api_key": true }, "legacy", "antigravity has no ACP launch"],
  ["acme", "api_key", {}, "legacy", "acme has no ACP launch"],
])("%s:%s with %j runs on %s", (provider, auth_kind, setting, runtime, reason) => {
  expect(chooseRuntime({ provider, auth_kind }, LAUNCHES.get(provider), setting)).toEqual({
    runtime,
    reason: expect.stringContaining(reason),
  });
});

describe.each([1, 2])("from start to finish on v%i", (protocol) => {
  test("dispatch, events, a question answered eleven minutes later, settle", async () => {
    const { agent, verdict } = stage("question/permission", protocol);
    const { options, clock, events } = listening();
    const file = taskFile([apiKey([agent])]);
    const ask = async () => {
      clock.advance(11 * 60_000);
      return "allow";
    };
    await dispatch(file, { ...options, protocol, ask, state: dirname(file) });
    expect(verdict().status).toBe("consumed");
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "attempt session_start prompt thought tool_call question answer tool_call text outcome",
    );
    expect(events.at(-1)).toMatchObject({ outcome: "completed", breaks: [] });
  });

  test("an API error heals within its attempt, and spills nothing", async () => {
    const { agent, verdict } = stage("self-heal/api-error", protocol);
    const { outcome, of } = await run(taskFile([apiKey([agent]), subscription("true")]), { protocol });
    expect([verdict().status, of("attempt").length]).toEqual(["consumed", 1]);
    expect(outcome).toMatchObject({ outcome: "completed", nativeSessionId: of("session_start")[0].nativeSessionId });
  });
});

test("a subscription's usage limit on legacy spills over to an API key on acp", async () => {
  const file = taskFile([limited(4071358800), apiKey(builtIn("hello"))]);
  const { stdout, exitCode } = await cli(["dispatch", file, "--json", "--linger=0", "--state", dirname(file)]);
  const events = stdout.trim().split("\n").map(JSON.parse);
  expect(events.filter(({ type }) => type !== "text")).toMatchObject([
    { type: "attempt", attempt: 1, authKind: "oauth", runtime: "legacy" },
    { type: "output", stream: "stdout" },
    { type: "error", class: "usage_limit" },
    {
      type: "spillover",
      continues: true,
      unseen: true,
      cause: "usage_limit",
      resetAt: expect.stringMatching(/^2099-01-06T05:00:00/),
    },
    { type: "attempt", attempt: 2, authKind: "api_key", runtime: "acp" },
    { type: "session_start", resumed: false, taskId: "task-1" },
    { type: "prompt", text: expect.stringMatching(/of which there is no record.*\nFix the build$/s) },
    { type: "outcome", outcome: "completed", breaks: ["usage_limit"] },
  ]);
  expect(exitCode).toBe(0);
  const launch = JSON.parse(readFileSync(events[4].launch, "utf8"));
  expect(Object.keys(launch).join(" ")).toBe(
    "task_id session_id provider auth_kind worktree additional_dirs charter_path prompt_path runtime argv env session_meta mcp_servers",
  );
  expect(launch.session_meta).toEqual({ claudeCode: { options: { settings: { apiKeyHelper: "pass show model" } } } });
});

test("a plain command runs as it is given, in the worktree, and its success is never read for errors", async () => {
  const line = 'cat > got; echo "$0 $ANTHROPIC_API_KEY" >> got; echo "usage limit reached $ANTHROPIC_API_KEY"';
  const account = { provider: "claude", auth_kind: "api_key", legacy_argv: ["sh", "-c", line, "{prompt} $HOME"] };
  const file = taskFile([account], { acp_runtime: { "claude:api_key": false } });
  const { outcome, of } = await run(file, { env: { ...process.env, ANTHROPIC_API_KEY: KEY } });
  expect(readFileSync(join(dirname(file), "got"), "utf8")).toBe(`Fix the build\n{prompt} $HOME ${KEY}\n`);
  expect(of("output")).toMatchObject([{ text: "usage limit reached __REDACTED__" }]);
  expect(outcome.outcome).toBe("completed");
});

test("with no account left, the earliest reset is reported", async () => {
  const badKey = subscription("echo 'Invalid API key · Please run /login' >&2; exit 1");
  const accounts = [apiKey(builtIn("usage-limit/structured")), limited(4000000000), limited(4100000000), badKey];
  const { outcome } = await run(taskFile(accounts));
  expect(outcome.breaks).toEqual(["usage_limit", "usage_limit", "usage_limit", "auth"]);
  expect([outcome.cause, Date.parse(outcome.resetAt)]).toEqual(["usage_limit", 4_000_000_000_000]);
});

test("a failure that another account would not mend ends the task", async () => {
  const { outcome, of } = await run(taskFile([subscription("echo oops; exit 3"), subscription("true")]));
  expect(outcome).toMatchObject({ cause: "unknown", message: "The command exited with code 3.\noops" });
  expect(of("attempt")).toHaveLength(1);
});

test("a cancel interrupts a plain command, and starts no other attempt", async () => {
  const stop = new AbortController();
  const file = taskFile([subscription("echo working; exec sleep 600"), subscription("true")]);
  const onEvent = (event) => event.type === "output" && stop.abort();
  const { outcome, of } = await run(file, { signal: stop.signal, onEvent });
  expect([outcome.outcome, of("attempt").length]).toEqual(["cancelled", 1]);
});

test("a feature that ACP lacks moves its account to legacy", async () => {
  const account = { ...apiKey(["no-such-agent"]), legacy_argv: ["true"], features: { status_line: true } };
  const { of } = await run(taskFile([account]));
  expect(of("attempt")).toMatchObject([
    { runtime: "legacy", reason: expect.stringContaining("status line is legacy_only") },
  ]);
});

test.each([
  [{ provider: "claude", auth_kind: "oauth" }, "so it needs legacy_argv"],
  [{ provider: "claude", auth_kind: "api_key" }, "so it needs key_command"],
  [{ provider: "claude" }, "accounts[1].auth_kind"],
  [{ ...apiKey(["x"]), features: { denny: [] } }, 'Unrecognized key: "denny"'],
  [{ ...apiKey(["x"]), features: { deny: "Bash" } }, "features.deny: Invalid input"],
  [{ ...apiKey(["x"]), env: { ANTHROPIC_API_KEY: "x" } }, "env.ANTHROPIC_API_KEY holds a model key"],
])("the account %j is refused before any other has run", async (account, message) => {
  const file = taskFile([subscription("touch ran"), account]);
  await expect(run(file)).rejects.toThrow(message);
  expect(existsSync(join(dirname(file), "ran"))).toBe(false);
});

test.each([
  ["claude:apikey", "claude has no such auth kind. Use one of: api_key, bedrock, oauth."],
  ["cluade:oauth", "Did you mean claude?"],
  ["Claude:oauth", "Did you mean claude?"],
])("the misspelt key %s is refused", async (key, message) => {
  await expect(run(taskFile([subscription("true")], { acp_runtime: { [key]: false } }))).rejects.toThrow(message);
});

test("a pair that no account uses is no misspelling", async () => {
  const acp_runtime = { "claude:bedrock": false, "codex:oauth": true, "acme:token": false };
  const { outcome } = await run(taskFile([subscription("echo done")], { acp_runtime }));
  expect(outcome.outcome).toBe("completed");
});

test.each([
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16 with no mark", (text) => Buffer.from(text.replaceAll("é", "e"), "utf16le")],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("a task, a prompt or a charter in %s is refused by name, before anything runs", async (_, encode) => {
  for (const name of ["task.json", "prompt.md", "charter.md"]) {
    const file = taskFile([subscription("touch ran"), apiKey(["x"])], { task_id: "é", charter_path: "charter.md" });
    const path = join(dirname(file), name);
    writeFileSync(path, encode(name === "task.json" ? readFileSync(file, "utf8") : "A résumé"));
    await expect(run(file)).rejects.toThrow(`${path}: this is not UTF-8 text.`);
    expect(existsSync(join(dirname(file), "ran"))).toBe(false);
  }
});
