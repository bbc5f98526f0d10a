import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PROMPTS } from "../../../harness/conformance/of-agent/prompts.ts";
import { promptScenario } from "../../../harness/conformance/of-agent/scenario.ts";
import { sealAdapter } from "../../../harness/vendor-run/sealed-adapter.ts";
import { qwenAdapter } from "../../../harness/vendors/qwen/adapter.ts";
import { ownCommand, scratch } from "../../support/index.ts";

const PORT = "4170";
const URLS = ["ws", "http"].map((scheme) => `${scheme}://127.0.0.1:${PORT}/acp`);
const row = {
  ...qwenAdapter,
  pin: { package: "@qwen-code/qwen-code", version: "0.35.1" },
  command: ["qwen", "serve", "--port", PORT, "--no-web", "--no-load-admission"],
};

let sealed: Awaited<ReturnType<typeof sealAdapter>>;
let server: ReturnType<typeof execa>;

/** Runs a command of ours inside the server's seal, where its port is. */
function inside(...args) {
  const [program, ...rest] = [...sealed.parts.enter, ...ownCommand(...args)];
  return execa(program, rest, { cwd: sealed.cwd, reject: false, stdin: "ignore" });
}

beforeAll(async () => {
  const scenario = [];
  sealed = await sealAdapter(row, scenario);
  scenario.push(...promptScenario(row, sealed.cwd));
  server = execa(sealed.argv[0], sealed.argv.slice(1), { cwd: sealed.cwd, reject: false, all: true });
  await new Promise((resolve, reject) => {
    // It listens well before it can answer.
    server.all.on("data", (text) => /transport enabled/.test(text) && resolve());
    void server.then(({ all }) => reject(new Error(all)));
  });
  // On a busy machine it gives up on its first session, while its own agent is still starting.
  await inside("run", "-p", PROMPTS.plain, "--", URLS[0]);
}, 300_000);

afterAll(async () => {
  server?.kill();
  await server;
  await sealed?.close();
});

test.each(URLS)("qwen serve is recorded at %s, and the recording replays", async (url) => {
  const file = join(scratch(), "serve.acp.jsonl");
  const live = await inside("run", "-p", PROMPTS.plain, "--", ...ownCommand("record", "-o", file, "--", url));
  expect(live.exitCode, live.stderr).toBe(0);
  expect(readFileSync(file, "utf8")).toContain("agent_message_chunk");
  const replayed = await inside("run", "-p", PROMPTS.plain, "--", ...ownCommand("agent", file));
  expect(replayed).toMatchObject({ exitCode: 0, stdout: live.stdout });

  const [, session] = /\[session\] ([\w-]+)/.exec(live.stderr);
  const again = await inside("run", "--heal=0", "--session", session, "-p", PROMPTS.plain, "--", url);
  // Over WebSocket it holds a loaded session's history back until the next prompt, where it reads as part of the answer.
  const stdout = live.stdout.repeat(url.startsWith("ws") ? 2 : 1);
  expect(again, again.stderr).toMatchObject({ exitCode: 0, stdout });
});

test.each(URLS)("qwen serve goes through `check agent` at %s", async (url) => {
  const { stdout, stderr } = await inside("check", "agent", "--json", "--cwd", sealed.cwd, "--", url);
  expect(stdout, stderr).not.toBe("");
  const results = Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.id, check]));
  expect(results).toMatchObject({
    "v1/rpc/unknown-method": { status: "pass" },
    // The modes that this version lists have no names.
    "v1/session/new": { status: "fail", message: expect.stringContaining("name is missing") },
    "v1/prompt/text": { status: "pass" },
    "v1/session/cwd": { status: "skip" },
    "v1/shutdown/idle": { status: "skip" },
  });
});
