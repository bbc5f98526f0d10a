import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatRecording } from "../../harness/recording/steps.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { ownCommand, scratch } from "../support/index.ts";
import { runAgent } from "./support.ts";

const start = (s) => s.initialize().newSession().prompt("Hi");

/** A live agent that plays `write`, with ids of its own. */
function liveAgent(write, protocol = 1, ...flags) {
  const file = join(scratch(), "agent.acp.jsonl");
  writeFileSync(file, formatRecording(script(write, { protocol })).replace(/\{\{(session|tool)\.1\}\}/g, "live-$1"));
  return ownCommand("agent", file, "--allow-effects", ...flags);
}

test.each([1, 2])("plays the host's side in v%i, whatever the agent's ids and chunks", async (protocol) => {
  const turn =
    (...chunks) =>
    (s) =>
      start(s)
        .toolCall({ title: "Run" })
        .permission("allow")
        .say(...chunks)
        .endTurn()
        .prompt("Again")
        .endTurn();
  const run = await runAgent(liveAgent(turn("He", "llo"), protocol), script(turn("Hello"), { protocol }));
  expect(run.verdict.status).toBe("consumed");
  const prompts = run.entries.filter(({ message }) => message?.method === "session/prompt");
  expect(prompts.map(({ message }) => message.params.sessionId)).toEqual(["live-session", "live-session"]);
});

test("cancels only once the agent has spoken", async () => {
  const turn = (pause) => (s) => start(s).wait(pause).say("Part").cancel().endTurn("cancelled");
  const { entries, verdict } = await runAgent(liveAgent(turn(100)), script(turn(0)));
  expect(verdict.status).toBe("consumed");
  expect(entries.slice(-3, -1).map(({ message }) => message.method)).toEqual(["session/update", "session/cancel"]);
});

test("answers from the script, and writes no file for the agent", async () => {
  const target = join(scratch(), "never");
  const turn = (s) => start(s).writeFile(target, "x").endTurn();
  expect((await runAgent(liveAgent(turn), script(turn))).verdict.status).toBe("consumed");
  expect(existsSync(target)).toBe(false);
});

test("starts the agent again after a crash that the script has", async () => {
  const turn = (s) => start(s).exit(3).restart().initialize().resumeSession();
  const run = await runAgent(liveAgent(turn, 1, `--run=${scratch()}`), script(turn));
  expect(run.verdict.status).toBe("consumed");
  expect(run.entries.filter(({ kind }) => kind !== "message")).toMatchObject([{ code: 3 }, { kind: "restart" }]);
});

test.each([
  ["another stop reason", (s) => start(s).endTurn("refusal"), "mismatch", "result.stopReason"],
  ["a request that was not recorded", (s) => start(s).readFile("/a", "").endTurn(), "mismatch", "fs/read_text_file"],
  ["a crash", (s) => start(s).exit(1), "pending", "the agent closed the connection"],
])("fails on %s", async (_name, write, status, words) => {
  const { verdict } = await runAgent(
    liveAgent(write),
    script((s) => start(s).endTurn()),
  );
  expect(verdict).toMatchObject({ status, line: 7, message: expect.stringContaining(words) });
});

test("gives up on an agent that never answers", async () => {
  const { verdict } = await runAgent([process.execPath, "-e", "process.stdin.resume()"], script(start), {
    timeoutMs: 50,
  });
  expect(verdict).toMatchObject({ status: "pending", line: 3 });
});
