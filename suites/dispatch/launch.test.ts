import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launchRows } from "../../harness/cli/support/launch-rows.ts";
import { withoutKeys } from "../../harness/dispatch/keys.ts";
import { prepareLaunch } from "../../harness/dispatch/launch.ts";
import { launch } from "../../harness/entries/host.ts";
import { MODEL_KEYS } from "../../harness/vendors/keys.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { listening, stage } from "../host/support/play.ts";
import { cli, scratch } from "../support/index.ts";

const KEY = `sk-ant-api03-${"madeUp42".repeat(5)}`;

function launchFile(changes = {}) {
  const folder = scratch();
  writeFileSync(join(folder, "prompt.md"), "\uFEFFFix\r\nit\r\n");
  const content = {
    ...{ task_id: "task-1", session_id: "ours-1", provider: "claude", auth_kind: "api_key", runtime: "acp" },
    ...{ worktree: ".", additional_dirs: [], charter_path: null, prompt_path: "prompt.md" },
    ...{ argv: ["no-such-agent"], env: {}, session_meta: {}, mcp_servers: [] },
    ...changes,
  };
  writeFileSync(join(folder, "launch.json"), JSON.stringify(content));
  return join(folder, "launch.json");
}

test("the file's session goes to the agent, which inherits no key, and the self-check shows it", async () => {
  const session_meta = { claudeCode: { options: { settings: { apiKeyHelper: "pass show model" } } } };
  const server = { name: "docs", command: "/bin/docs", args: [], env: [{ name: "DOCS_API_KEY", value: "its own" }] };
  const { agent, verdict } = stage((s) =>
    s
      .initialize()
      .expect("session/new", { cwd: "{{cwd}}", mcpServers: [server], _meta: session_meta })
      .reply({ sessionId: s.sessionId })
      .prompt("Fix\nit")
      .say(`The key is ${KEY}`)
      .endTurn(),
  );
  const config = join(scratch(), "config");
  const argv = ["sh", "-c", 'test "$KEPT$CLAUDE_CONFIG_DIR" = "kept$1" && "$0"; exit', agent, config];
  const file = launchFile({ argv, session_meta, mcp_servers: [server], env: { CLAUDE_CONFIG_DIR: config } });
  const env = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: "plain", KEPT: "kept" };
  const { stdout, exitCode } = await cli(["run", "--launch", file, "--json", "--linger=0"], { env });
  expect([verdict().status, exitCode]).toEqual(["consumed", 0]);
  expect(JSON.parse(stdout.split("\n")[0])).toMatchObject({
    type: "session_start",
    taskId: "task-1",
    sessionId: "ours-1",
    selfCheck: { checked: true, processes: 2, keys: [] },
  });
  expect(stdout).not.toContain(KEY);
  expect(existsSync(config)).toBe(true);
});

test("prepare takes the pinned adapter where PATH has none", async () => {
  const { agent, verdict } = stage("hello");
  const rows = (provider) => ({ ...launchRows(provider), pinnedAdapter: async () => [agent] });
  const options = { ...listening().options, env: { PATH: scratch() } };
  const { host, prompt } = await prepareLaunch(launchFile({ argv: ["claude-agent-acp"] }), rows, options);
  await host.run([prompt]);
  expect(verdict().status).toBe("consumed");
});

test("prepare fills a folder that it makes, and writes nothing into one that exists", async () => {
  const [theirs, ours] = [scratch(), join(scratch(), "home")];
  for (const CODEX_HOME of [theirs, ours]) await launch(launchFile({ provider: "codex", env: { CODEX_HOME } }));
  expect([readdirSync(theirs), readdirSync(ours)]).toEqual([[], ["config.toml"]]);
});

test("a key that a wrapper gives its child is found, and no prompt goes out", async () => {
  const { agent } = stage((s) => prompted(s).endTurn());
  const wrapper = join(scratch(), "wrapper.sh");
  writeFileSync(wrapper, `ANTHROPIC_API_KEY=made-up ${agent}; exit`);
  const { options, of } = listening();
  const { host, prompt } = await launch(launchFile({ argv: ["sh", wrapper] }), options);
  const outcome = await host.run([prompt]);
  expect(of("session_start")[0].selfCheck.keys).toEqual(["ANTHROPIC_API_KEY"]);
  expect([outcome.outcome, of("prompt")]).toEqual(["break", []]);
});

test.each([
  ["env.ANTHROPIC_API_KEY", { env: { ANTHROPIC_API_KEY: "plain" } }],
  ["env.ACME_API_KEY", { env: { ACME_API_KEY: "plain" } }],
  ["env.INNOCENT", { env: { INNOCENT: KEY } }],
  ["env.COPY", { env: { COPY: "x inherited-key-value" } }],
  ["argv.1", { argv: ["env", "OPENAI_API_KEY=plain", "agent"] }],
  ["argv.2", { argv: ["agent", "--api-key", "plain"] }],
  [
    "session_meta.options.env.CLAUDE_CODE_OAUTH_TOKEN",
    { session_meta: { options: { env: { CLAUDE_CODE_OAUTH_TOKEN: "x" } } } },
  ],
  ["session_meta.apiKeyHelper", { session_meta: { apiKeyHelper: `echo ${KEY}` } }],
  ["mcp_servers.0.env.0.value", { mcp_servers: [{ env: [{ name: "GEMINI_API_KEY", value: "plain" }] }] }],
])("a key in %s is refused, and not repeated", async (path, changes) => {
  const file = launchFile(changes);
  await expect(launch(file, { env: { GEMINI_API_KEY: "inherited-key-value" } })).rejects.toHaveProperty(
    "message",
    `${file}: ${path} holds a model key, which may be in neither a launch file nor the agent's environment. ` +
      "Remove it, and give the agent a command that prints the key.",
  );
});

test.each([
  [{ argv: undefined }, "argv: Invalid input"],
  [{ prepare: "make" }, 'Unrecognized key: "prepare"'],
  [{ runtime: "legacy" }, "runtime: Invalid input"],
  [{ auth_kind: "oauth" }, "claude:oauth is legacy_only"],
  [{ prompt_path: "none.md" }, "none.md: cannot read it"],
])("a file with %j is refused", async (changes, message) => {
  await expect(launch(launchFile(changes))).rejects.toThrow(message);
});

test("only model keys are kept from the agent", () => {
  const kept = {
    PATH: "/bin",
    GITHUB_TOKEN: "for-its-tools",
    MAX_THINKING_TOKENS: "9",
    DIR: "/task-ant-hill/sk-learn",
  };
  const keys = {
    anthropic_api_key: "a",
    ACME_API_KEY: "b",
    MINE: KEY,
    OPENAI_API_KEY: "12345678",
    URL: "x?k=12345678",
  };
  expect(withoutKeys({ ...kept, ...keys }, MODEL_KEYS)).toEqual(kept);
});
