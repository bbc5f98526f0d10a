import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { replay } from "../../harness/entries/index.ts";
import { refuseAsCode } from "../../harness/replay/run/host-command.ts";
import { prepareWorkspace } from "../../harness/replay/run/prepare-workspace.ts";
import { effectsIn } from "../../harness/replay/run/run-folder.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { BUILT_INS } from "../../scripts-agents/index.ts";
import { ownCommand, scratch } from "../support/index.ts";
import { ownLine, project, scripted } from "../verify/support.ts";
import { agentOf, INITIALIZE, NEW_SESSION, prompt, runAgent, start } from "./support.ts";

const write = (path) => (s) => start(s).prompt().writeFile(path, "x").endTurn();
const terminal = { id: 1, method: "terminal/create", params: { command: "true" } };
const line = `${JSON.stringify(terminal)}\n`;
const opening = (cwd) => [INITIALIZE, { ...NEW_SESSION, params: { cwd, mcpServers: [] } }, prompt("Hi")];
const loginWith = (method) => (s) =>
  s
    .expect("initialize", { protocolVersion: 1 })
    .reply({ protocolVersion: 1, authMethods: [{ id: "a", name: "A", ...method }] })
    .expect("session/new", { cwd: "{{cwd}}", mcpServers: [] })
    .reject({ code: -32000, message: "Log in" });

describe("the player", () => {
  test.each([
    ["a terminal", (s) => start(s).step({ agent: terminal })],
    ["an optional terminal", (s) => start(s).step({ agent: terminal, optional: true })],
    ["a terminal in raw bytes", (s) => start(s).raw(line.slice(0, 20)).raw(line.slice(20))],
    ["a terminal in a last line with no newline", (s) => start(s).raw(line.trim())],
    ["a terminal in a batch", (s) => start(s).raw(`[${line.trim()}]\n`)],
    ["a terminal over several lines", (s) => start(s).raw(JSON.stringify(terminal, null, 2))],
    ["a terminal after a byte order mark, escaped", (s) => start(s).raw(`\ufeff${line.replace("l/", "\\u006c\\/")}`)],
    ["a terminal that is not UTF-8", (s) => start(s).raw(Buffer.from(line.replace("true", "café"), "latin1"))],
  ])("refuses %s before anything is played, in a workspace too, unless it is allowed", (_name, script) => {
    for (const effects of ["refuse", { inside: () => "/live" }])
      expect(() => agentOf(script, { effects })).toThrow(/^script:\d: this step .*runs a command.*--allow-effects/);
    expect(() => agentOf(script, { effects: "allow" })).not.toThrow();
  });

  test("plays a mention of a terminal", () => {
    const mention = JSON.stringify({ method: "_note", params: { text: line } });
    expect(() => agentOf((s) => start(s).raw(`${mention}\n`).say(line))).not.toThrow();
  });

  test("does not send a host that runs logins to one with a recorded command", () => {
    const play = (method, clientCapabilities) =>
      agentOf(loginWith(method)).send(
        { ...INITIALIZE, params: { protocolVersion: 1, clientCapabilities } },
        NEW_SESSION,
      );
    const withCommand = { _meta: { "terminal-auth": { command: "true" } } };
    expect(() => play(withCommand, { _meta: { "terminal-auth": true } })).toThrow(/^script:5: .*runs a command/);
    expect(() => play({ type: "terminal", env: { A: "1" } }, { auth: { terminal: true } })).toThrow("runs a command");
    expect(play(withCommand, {}).at(-1).error.message).toBe("Log in");
    expect(play({ type: "terminal", env: {} }, { auth: { terminal: true } }).at(-1).error.message).toBe("Log in");
  });

  test("refuses a terminal whose method a placeholder spells", () => {
    const agent = agentOf((s) => start(s).step({ agent: { ...terminal, method: "terminal/{{cwd|name}}" } }));
    expect(() => agent.send(...opening("/create"))).toThrow("runs a command");
  });

  test("outside a workspace, refuses every write", () => {
    expect(() => agentOf(write("{{cwd}}/a"))).toThrow(/^script:7: this step writes a file.*--allow-effects/);
  });

  test("in a workspace, sends only a write that stays inside it", () => {
    const folder = scratch();
    symlinkSync(scratch(), join(folder, "link"));
    const play = (path, cwd = folder) =>
      agentOf(write(path), { effects: { inside: () => folder } }).send(...opening(cwd));
    for (const name of ["new/a", ".env", ".gitignore"])
      expect(play(`{{cwd}}/${name}`).at(-1).params.path).toBe(join(folder, name));
    for (const path of ["{{cwd}}/../a", "{{cwd}}-other/a", "~/a", "a", "{{cwd}}/link/a", "{{cwd}}/link/../a"])
      expect(() => play(path), path).toThrow("outside the scratch workspace");
    expect(() => play("{{cwd}}/a", "/project")).toThrow("outside the scratch workspace");
    expect(() => play("{{cwd}}/.git/config")).toThrow("writes a hidden file");
  });
});

test("a user's own folder named workspace is no scratch workspace", () => {
  const folder = scratch();
  mkdirSync(join(folder, "workspace"));
  expect(effectsIn(folder)).toBe("refuse");
});

test("a settings file is put in the workspace only if that is allowed", () => {
  const cwd = scratch();
  const reads = script((s) => start(s).prompt().readFile("{{cwd}}/.git/config", "[core]").endTurn());
  expect(() => prepareWorkspace(cwd, reads, "agent")).toThrow(
    /^script:8: this step puts a hidden file.*--allow-effects/,
  );
  expect(existsSync(join(cwd, ".git"))).toBe(false);
  prepareWorkspace(cwd, reads, "agent", true);
  expect(existsSync(join(cwd, ".git/config"))).toBe(true);
});

test("no built-in needs the permission", () => {
  for (const [name, builtIn] of Object.entries(BUILT_INS))
    expect(() => prepareWorkspace(scratch(), builtIn.script(), "agent"), name).not.toThrow();
});

test("a live agent is not handed a recorded MCP server", async () => {
  const mcpServers = [{ name: "m", command: "true", args: [], env: [] }];
  const starts = script((s) =>
    s.initialize().expect("session/new", { cwd: "{{cwd}}", mcpServers }).reply({ sessionId: "{{session.1}}" }),
  );
  const agent = ownCommand("agent", "hello");
  await expect(runAgent(agent, starts)).rejects.toThrow(/^script:4: this step runs a command, as an MCP server/);
  expect((await runAgent(agent, starts, { allowEffects: true })).verdict.status).toBe("consumed");
});

test.each([
  [["host", "{prompt}"], "--output=notes.txt", "take for a flag"],
  [["sh", "-c", "host '{prompt}'"], "It's $HOME", "run as code"],
  [["node", "-e", 'ask("{prompt}")'], 'Say "hi"', "run as code"],
  [["host", "{prompt}"], "- a list, with $HOME and --help", undefined],
  [["host", "--prompt={prompt}"], "--help", undefined],
  [["host", "--", "{prompt}"], "--help", undefined],
  [["sh", "-c", "host '{prompt}'"], "Say hello.", undefined],
  [["sh", "-c", 'host "$0"', "{prompt}"], "It's $HOME", undefined],
])("in %j, the prompt %j is refused for: %s", (template, prompt, words) => {
  const judge = () => refuseAsCode(template, { prompt }, new Map([["prompt", { file: "a", line: 6 }]]));
  if (words) expect(judge).toThrow(new RegExp(`^a:6: .*${words}.*--allow-effects`));
  else expect(judge).not.toThrow();
});

describe("a recorded command", () => {
  const host = [
    "run",
    "--terminals",
    "--permission=allow",
    "--heal=0",
    "--linger=0",
    "-p",
    "{prompt}",
    "--",
    "{agent}",
  ];

  function touching() {
    const mark = join(scratch(), "ran");
    const text = scripted((s) => {
      const ids = { sessionId: s.sessionId, terminalId: "{{terminal.1}}" };
      s.prompt("Hi").request("terminal/create", { sessionId: s.sessionId, command: "touch", args: [mark] });
      s.expectReply({ terminalId: ids.terminalId }).request("terminal/wait_for_exit", ids).expectReply({ exitCode: 0 });
      s.endTurn();
    });
    return { ...project({ "a.acp.jsonl": text, "b.acp.jsonl": scripted() }), hasRun: () => existsSync(mark) };
  }

  test("fails its own file in verify --host, and runs with the flag", async () => {
    const { run, hasRun } = touching();
    const { exitCode, stdout } = await run("verify", "--host", ownLine(...host));
    expect([exitCode, hasRun()]).toEqual([1, false]);
    expect(stdout).toMatch(
      /^FAIL {2}a.acp.jsonl\n +host: a.acp.jsonl:7: this step runs a command.*--allow-effects.*\nok/,
    );
    const allowed = await run("verify", "a.acp.jsonl", "--allow-effects", "--host", ownLine(...host));
    expect([allowed.exitCode, hasRun()]).toEqual([0, true]);
  });

  test("is refused by shake at the user's own line, and runs with the flag", async () => {
    const { run, hasRun } = touching();
    const { exitCode, stderr } = await run("shake", "a.acp.jsonl", "--", ...ownCommand(...host));
    expect([exitCode, hasRun()]).toEqual([2, false]);
    expect(stderr).toMatch(/a.acp.jsonl:7: this step runs a command.*--allow-effects/);
    const allowed = await run(
      "shake",
      "a.acp.jsonl",
      "--only=meta:7:0",
      "--allow-effects",
      "--",
      ...ownCommand(...host),
    );
    expect([allowed.exitCode, hasRun()]).toEqual([0, true]);
  });

  test.each([
    ["in process", (agent) => agent.streams()],
    ["spawned", (agent) => agent.command],
  ])("fails a test whose agent is %s, even if the host swallows the error", async (_way, use) => {
    const runs = script((s) => start(s).step({ agent: terminal }));
    const agent = replay(runs);
    expect(() => use(agent)).toThrow(/^script:6: this step runs a command.*allowEffects/);
    await expect(agent.finish()).rejects.toThrow("script:6: this step runs a command");
  });

  test("reaches a test's host with allowEffects", async () => {
    const agent = replay(
      script((s) => s.initialize().step({ agent: terminal })),
      { allowEffects: true },
    );
    const sent = await execa(agent.command, agent.args, {
      input: `${JSON.stringify({ jsonrpc: "2.0", ...INITIALIZE })}\n`,
    });
    expect(sent.stdout).toContain("terminal/create");
    await agent.finish();
  });
});
