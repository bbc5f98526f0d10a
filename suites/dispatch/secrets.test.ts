import { generateKeyPairSync } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { keepPrivate } from "../../harness/dispatch/key-command.ts";
import { inheritable } from "../../harness/dispatch/keys.ts";
import { launch } from "../../harness/entries/host.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { MODEL_KEYS } from "../../harness/vendors/keys.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { stage } from "../host/support/play.ts";
import { apiKey, builtIn, filesWith, KEY, run, subscription, taskFile } from "../host/support/task.ts";
import { cli, scratch } from "../support/index.ts";

// None has a shape of its own, so each is caught only by being known.
const SECRETS = {
  key: "otter-7-lantern-42",
  variable: "heron-3-marble-19",
  header: "h8Wq2Lz6Tn4Vb9Kd",
  server: "s5Rc7Xm3Gp8Jy2Fw",
  url: "lemur-2-pepper-31",
  hook: "zebra-9-violet-27",
};

function secretTask(argv, account = {}) {
  const env = {
    DEPLOY_TOKEN: SECRETS.variable,
    ANTHROPIC_CUSTOM_HEADERS: `X-Gate: ${SECRETS.header}`,
    PROXY_HEADERS: "X-Gate: sesame",
    LEVEL: "debug",
  };
  const hook = { type: "http", headers: { Authorization: `Bearer ${SECRETS.hook}` } };
  const features = { hooks: { Stop: [{ hooks: [hook] }] } };
  const mcp_servers = [
    {
      name: "docs",
      command: "/bin/docs",
      args: [`--token=${SECRETS.url}`],
      env: [{ name: "D", value: SECRETS.server }],
    },
  ];
  return taskFile([{ ...apiKey(argv, `echo ${SECRETS.key}`), env, features, ...account }], { mcp_servers });
}

/** An agent behind a wrapper that notes its environment and all that it is sent. */
function watched(agent) {
  const folder = scratch();
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const line =
    'env > "$1/env"; while read -r line; do printf "%s\\n" "$line" >> "$1/in"; printf "%s\\n" "$line"; done | "$0"';
  const session = () => JSON.parse(read("in").split("\n")[1]).params;
  return { argv: ["sh", "-c", line, agent, folder], env: () => read("env"), session };
}

const leaked = (text) => Object.values(SECRETS).filter((secret) => text.includes(secret));

test("the agent gets a task's secrets, and at no time are they in a file of ours", async () => {
  const agent = watched(stage((s) => prompted(s).endTurn()).agent);
  const state = scratch();
  const leaks = [];
  const onEvent = () =>
    leaks.push(...[...Object.values(SECRETS), "sesame"].flatMap((secret) => filesWith(secret, state)));
  const { events } = await run(secretTask(agent.argv), { state, onEvent });
  expect([filesWith('"LEVEL": "debug"', state), leaks]).toEqual([[events[0].launch], []]);
  const { key: _, ...sent } = SECRETS;
  expect(leaked(agent.env() + JSON.stringify(agent.session()))).toEqual(Object.values(sent));
  await expect(launch(events[0].launch)).rejects.toThrow(
    /env\.DEPLOY_TOKEN held a secret, which dispatch does not write/,
  );
});

test("a launch file of a task with no secret is whole, and can be run again", async () => {
  const features = { deny: ["Bash(git push:*)", "Read(./secrets/**)"], config_dir: "accounts/1" };
  const argv = ["sh", "-c", "true", "--preserve-credentials", "--", "--with-token", "--quiet"];
  const env = { ANTHROPIC_BASE_URL: "https://gateway.example/v1", ANTHROPIC_MODEL: "claude-sonnet-4-5-20250929" };
  const { events } = await run(taskFile([{ ...apiKey(argv), features, env }], { charter_path: "charter.md" }));
  expect(JSON.parse(readFileSync(events[0].launch, "utf8"))).toMatchObject({ argv, env });
  expect((await launch(events[0].launch)).prompt).toBe("Fix the build");
});

test.each([[[]], [["--json"]]])(
  "a task's secrets are not printed when they are streamed in pieces, with %j",
  async (flags) => {
    const pieces = `I saw ${Object.values(SECRETS).join(" and ")} and ${KEY} there.`.match(/.{1,5}/g);
    const file = secretTask([
      stage((s) =>
        prompted(s)
          .say(...pieces)
          .endTurn(),
      ).agent,
    ]);
    const { stdout } = await cli(["dispatch", file, "--linger=0", "--state", dirname(file), ...flags]);
    const events = flags.length > 0 ? stdout.trim().split("\n").map(JSON.parse) : [{ type: "text", text: stdout }];
    const said = events.flatMap(({ type, text }) => (type === "text" ? text : []));
    expect(said.join("").trim()).toBe(`I saw ${Array(7).fill("__REDACTED__").join(" and ")} there.`);
  },
);

test("a private key command is run for the agent, and the key that it prints is known from then on", async () => {
  const { agent } = stage((s) =>
    prompted(s).toolCall({ title: "Look" }).permission("allow").say(`It was ${SECRETS.key}.`).endTurn(),
  );
  const { argv, session } = watched(agent);
  const file = taskFile([apiKey(argv, "cat < key || (echo locked >&2; exit 3)")]);
  const helper = () => execa("sh", ["-c", session()._meta.claudeCode.options.settings.apiKeyHelper], { reject: false });
  const calls = [];
  const ask = async () => {
    calls.push(await helper());
    writeFileSync(join(dirname(file), "key"), `${SECRETS.key}\n`);
    calls.push(await helper());
    return "allow";
  };
  const { of } = await run(file, { ask });
  expect(calls).toMatchObject([
    { exitCode: 3, stderr: expect.stringContaining("locked") },
    { exitCode: 0, stdout: SECRETS.key },
  ]);
  expect(
    of("text")
      .map(({ text }) => text)
      .join(""),
  ).toBe("It was __REDACTED__.");
  const socket = session()._meta.claudeCode.options.settings.apiKeyHelper.split(" ").at(-1);
  expect([socket.endsWith("/key"), existsSync(dirname(socket))]).toEqual([true, false]);
});

test.each([
  ["pass show model", false],
  ['op read "op://work/model/key"', false],
  ["cat ~/keys/5f2a9c81d3e7b640 | head -1", false],
  ["/usr/local/bin/get-key ~/keys/model", false],
  ["get-key", false],
  ["get-key hunter2", true],
  ["get-key -psesame", true],
  ["PIN=4711 get-key", true],
  ["cat ~/keys/model | unlock sesame", true],
  ["printf %s plain", true],
  ["cat <<< plain", true],
  ["node -e 'console.log(`plain`)'", true],
  [`unwrap ${KEY}`, true],
  ["unwrap q7Lm2Xv9Rt4Bn8Zc", true],
  ["curl https://vault.example/q7Lm2Xv9Rt4Bn8Zc", true],
])("the key command %s is kept private: %s", (text, isPrivate) => {
  expect(keepPrivate(text, new Redactor()) !== undefined).toBe(isPrivate);
});

test("a plain command's output loses its secrets across lines, and its result keeps all else", async () => {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const code = 'password = "correct4horse7battery"';
  const later = { ...apiKey(["x"]), env: { DEPLOY_TOKEN: SECRETS.variable } };
  const file = taskFile([subscription("cat out; cat out >&2; printf end; exit 1"), later]);
  writeFileSync(join(dirname(file), "out"), `${code}\n${pem}${SECRETS.variable}\n`);
  const { events, of } = await run(file);
  const lines = (name) => of("output").flatMap(({ stream, text }) => (stream === name ? text : []));
  expect([lines("stdout")[0], lines("stdout").at(-1)]).toEqual([code, "end"]);
  expect(lines("stderr")[0]).toBe('password = "__REDACTED__"');
  expect(JSON.stringify(events)).not.toContain(pem.split("\n")[1]);
  expect(leaked(JSON.stringify(events))).toEqual([]);
});

test("no variable of a provider is inherited unless it is allowed by name", () => {
  const dropped = `ANTHROPIC_BASE_URL ANTHROPIC_NOT_YET_INVENTED CLAUDE_CODE_USE_VERTEX CLAUDE_CONFIG_DIR CODEX_HOME
    OPENAI_ORG_ID openai_base_url DEFAULT_AUTH_REQUEST GOOGLE_APPLICATION_CREDENTIALS AWS_ACCESS_KEY_ID`;
  const kept = "PATH HTTPS_PROXY GITHUB_TOKEN AWS_REGION AWS_ENDPOINT_URL MODEL_PROVIDERS CLAUDE_CODE_MAX_RETRIES";
  const env = Object.fromEntries(`${dropped} ${kept}`.split(/\s+/).map((name) => [name, "1"]));
  expect(Object.keys(inheritable(env, MODEL_KEYS)).join(" ")).toBe(kept);
});

test.each([
  ["api_key", ["ANTHROPIC_BASE_URL=account", "EDITOR=ours"]],
  ["bedrock", ["ANTHROPIC_BASE_URL=account", "AWS_WEB_IDENTITY_TOKEN_FILE=ours", "EDITOR=ours"]],
])("an account of the kind %s gets its own variables, and of ours only what it may", async (auth_kind, expected) => {
  const account = { ...apiKey(["sh", "-c", 'env > env; exec "$@"', "sh", ...builtIn("hello")]), auth_kind };
  const file = taskFile([{ ...account, env: { ANTHROPIC_BASE_URL: "account" } }]);
  const names = ["ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "AWS_WEB_IDENTITY_TOKEN_FILE", "EDITOR"];
  await run(file, { env: { PATH: process.env.PATH, ...Object.fromEntries(names.map((name) => [name, "ours"])) } });
  const seen = readFileSync(join(dirname(file), "env"), "utf8").split("\n");
  expect(seen.filter((line) => /=(?:ours|account)$/.test(line)).sort()).toEqual(expected);
});
