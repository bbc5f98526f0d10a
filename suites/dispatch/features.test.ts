import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { apiKey, run, subscription, taskFile } from "../host/support/task.ts";

const plain = (features, words = [], env = {}) => {
  const { legacy_argv, ...account } = subscription('printf "%s\\n" "$@" "$CLAUDE_CONFIG_DIR" "$SHELL_PATH" > got');
  return { ...account, legacy_argv: [...legacy_argv, "sh", ...words], features, env };
};
const got = (file) =>
  readFileSync(join(dirname(file), "got"), "utf8")
    .trimEnd()
    .split("\n");

test("a plain command takes its features through placeholders, and its folder through the variable", async () => {
  const features = {
    ...{ deny: ["Bash(rm:*)", "$& {features.hooks}"], hooks: { Stop: [] }, skills: [] },
    ...{ git_bash: "/bin/bash", config_dir: "mine" },
  };
  const words = [
    "--deny={features.deny...}",
    '{"hooks":{features.hooks}}',
    "{features.skills...}",
    "{features.skills}",
  ];
  const file = taskFile([plain(features, words, { SHELL_PATH: "{features.git_bash}" })]);
  await run(file, { env: { PATH: process.env.PATH, CLAUDE_CONFIG_DIR: "inherited" } });
  expect(got(file)).toEqual([
    ...["--deny=Bash(rm:*)", "--deny=$& {features.hooks}", '{"hooks":{"Stop":[]}}', "[]"],
    ...[join(dirname(file), "mine"), "/bin/bash"],
  ]);
});

test.each([
  [plain({ deny: ["Bash"], hooks: {} }), "it would lose hooks, deny. Put {features.hooks}, {features.deny} in its"],
  [{ ...plain({ deny: ["Bash"], status_line: true }), auth_kind: "api_key" }, "it would lose deny. "],
  [plain({ status_line: { command: "date" } }), "it would lose status_line"],
  [plain({ config_dir: "a" }, [], { CLAUDE_CONFIG_DIR: "b" }), "it would lose config_dir"],
  [plain({ deny: [] }, ["{features.deny}", "{features.hoks}"]), "it has no feature for {features.hoks}"],
  [plain({ hooks: {} }, ["{features.hooks...}"]), "{features.hooks...} must name a list"],
  [plain({ deny: [] }, [], { DENY: "{features.deny...}" }), "cannot stand in env"],
  [{ ...apiKey(["x"]), features: { config_dir: "a" }, env: { CLAUDE_CONFIG_DIR: "b" } }, "lose config_dir to env."],
  [
    { ...apiKey(["x"]), provider: "codex", features: { model: "m" }, env: { CODEX_CONFIG: "{}" } },
    "lose model to env.",
  ],
])("no account runs when a later one would lose a feature (%#)", async (account, message) => {
  const file = taskFile([subscription("touch ran"), account]);
  await expect(run(file)).rejects.toThrow(message);
  expect(existsSync(join(dirname(file), "ran"))).toBe(false);
});

test("an account with no features runs as it is given, and its attempt names what it goes without", async () => {
  const more = { charter_path: "charter.md", mcp_servers: [{ name: "docs" }], additional_dirs: ["."] };
  const file = taskFile([plain({}, ["{features.deny}"])], more);
  const { of } = await run(file, { mode: "plan", env: { PATH: process.env.PATH } });
  expect(got(file)).toEqual(["{features.deny}"]);
  expect(of("attempt")[0].without).toEqual([
    "charter",
    "MCP servers",
    "additional folders",
    "permission policy",
    "mode",
  ]);
});

test.each([
  [{}, "deepseek-flash"],
  [{ model: "deepseek-v4-pro" }, "deepseek-v4-pro"],
])("DeepSeek with the features %j runs %s", async (features, model) => {
  const account = { ...apiKey(["sh", "-c", "echo $ANTHROPIC_MODEL > got"]), provider: "deepseek", features };
  const file = taskFile([account]);
  await run(file);
  expect(got(file)).toEqual([model]);
});

test("an empty list cannot leave its flag to take the next word", async () => {
  const task = (...words) =>
    taskFile([{ provider: "claude", auth_kind: "oauth", legacy_argv: ["echo", ...words], features: { deny: [] } }]);
  await expect(run(task("--deny", "{features.deny...}", "--safe"))).rejects.toThrow(
    "--deny would be left with no value",
  );
  const { of } = await run(task("--deny={features.deny...}", "--safe"));
  expect(of("output")).toMatchObject([{ text: "--safe" }]);
});
