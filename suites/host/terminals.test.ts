import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Terminals } from "../../harness/host/terminals.ts";
import { processInfo } from "../../harness/live/process-table.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { play } from "./support/play.ts";

async function start(request) {
  const terminals = new Terminals();
  onTestFinished(() => terminals.close());
  const id = await terminals.create(request, ".", process.env);
  return { terminals, id, terminal: terminals.get(id) };
}

const create = (s) =>
  prompted(s).request("terminal/create", { sessionId: s.sessionId, command: "touch", args: ["ran"] });

test("a command is a question first, and by default it does not run", async () => {
  const write = (s) => create(s).expectError({ code: -32603, message: "{{any}}" }).say("OK").endTurn();
  const { verdict, of, cwd } = await play(write, 1, { terminals: true });
  expect(verdict.status).toBe("consumed");
  expect(of("question")).toMatchObject([{ kind: "permission", title: `Run touch ran in ${cwd}` }]);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("once allowed, it runs in the worktree", async () => {
  const write = (s) =>
    create(s)
      .expectReply({ terminalId: "{{terminal.1}}" })
      .request("terminal/wait_for_exit", { sessionId: s.sessionId, terminalId: "{{terminal.1}}" })
      .expectReply({ exitCode: 0, signal: null })
      .say("OK")
      .endTurn();
  const { verdict, cwd } = await play(write, 1, { terminals: true, ask: () => "allow" });
  expect(verdict.status).toBe("consumed");
  expect(existsSync(join(cwd, "ran"))).toBe(true);
});

test("output past the limit loses its start, up to a whole character", async () => {
  const env = [{ name: "TEXT", value: "abcéé" }];
  const { terminal } = await start({ command: "sh", args: ["-c", "printf $TEXT; exit 3"], env, outputByteLimit: 3 });
  await terminal.exited;
  expect(terminal.output()).toEqual({ output: "é", truncated: true, exitStatus: { exitCode: 3, signal: null } });
});

test.each(["no-such-program", "echo a whole line"])("%j is an error, and never goes to a shell", async (command) => {
  await expect(start({ command })).rejects.toThrow(`cannot start ${JSON.stringify(command)}: no such file`);
});

test("a killed command reports its signal, and a released one is forgotten", async () => {
  const { terminals, terminal, id } = await start({ command: "sleep", args: ["600"] });
  await terminal.kill();
  expect(await terminal.exited).toEqual({ exitCode: null, signal: "SIGTERM" });
  await terminals.release(id);
  expect(() => terminals.get(id)).toThrow("Resource not found");
});

test("closing ends what a command left running", async () => {
  const { terminals, terminal } = await start({ command: "sh", args: ["-c", "sleep 600 >/dev/null 2>&1 & echo $!"] });
  await terminal.exited;
  const pid = Number(terminal.output().output);
  expect(processInfo(pid)).toBeDefined();
  await terminals.close();
  expect(processInfo(pid)).toBeUndefined();
});
