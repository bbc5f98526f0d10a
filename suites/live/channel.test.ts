import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { AgentUnderTest } from "../../harness/conformance/of-agent/agent-under-test.ts";
import { settingsOf } from "../../harness/host/options.ts";
import { Supervisor } from "../../harness/host/supervisor.ts";
import { channelPair, endOf } from "../../harness/live/channel.ts";
import { Endpoint } from "../../harness/live/endpoint.ts";
import { openChannel } from "../../harness/live/open-channel.ts";
import { Player } from "../../harness/replay/player/player.ts";
import { play } from "../../harness/replay/run/play.ts";
import { runAgent } from "../../harness/replay/run/run-agent.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { scratch } from "../support/index.ts";

const PATIENT_MS = 60_000;

test("closing one end of a pair delivers its last bytes, and writing to it is harmless", async () => {
  const [one, other] = channelPair();
  const ended = endOf(one.input);
  one.output.write("last");
  expect(await one.close()).toBeUndefined();
  await ended;
  await new Promise((done) => other.output.write("late", done));
  expect(await text(other.input)).toBe("last");
});

test("a command's channel carries its stdio, and closing it gives the exit", async () => {
  const channel = await openChannel(["sh", "-c", "cat; echo bye >&2; exit 3"]);
  const echoed = text(channel.input);
  channel.output.write("hello\n");
  expect(await channel.close({ graceMs: PATIENT_MS })).toMatchObject({ code: 3, byItself: true });
  expect([await echoed, channel.process.stderrTail]).toEqual(["hello\n", "bye\n"]);
});

describe("over a channel with no process", () => {
  const start = (s) => s.initialize().newSession().prompt("Hi");
  const completes = script((s) => start(s).say("Hello").endTurn());
  const hangsUp = script((s) => start(s).exit(1));
  const opener = (played) => async () => {
    const [host, agent] = channelPair();
    const player = new Player(played, { side: "agent", folder: process.cwd(), match: "method" });
    void play(player, new Endpoint(agent, "agent")).finally(() => agent.close());
    return host;
  };

  test.each([
    [completes, { outcome: "completed" }],
    [hangsUp, { cause: "crash", message: "The agent closed the connection." }],
  ])("the reference host runs a turn (%#)", async (played, result) => {
    const settings = { ...settingsOf({ argv: ["unused"], cwd: scratch(), lingerMs: 0 }), open: opener(played) };
    const supervisor = new Supervisor(settings, () => {});
    expect(await supervisor.prompt("Hi", new AbortController().signal)).toMatchObject(result);
    await supervisor.end();
  });

  test.each([
    [completes, "consumed"],
    [hangsUp, "pending"],
  ])("a script is played to an agent (%#)", async (played, status) => {
    expect((await runAgent(opener(played), completes)).verdict.status).toBe(status);
  });

  test("a check talks to the agent and notices its end, and one that needs a process is skipped", async () => {
    const stage = async () => ({ open: opener(hangsUp), workspace: scratch(), close() {} });
    const agent = new AgentUnderTest({ launcher: { stage }, timeoutMs: PATIENT_MS }, { version: 1 });
    const { host, id } = await agent.session();
    await expect(host.prompt(id).ended()).rejects.toThrow("the agent closed the connection");
    expect(() => agent.tree).toThrow("needs an agent that is started from a command");
    await agent.close();
  });
});
