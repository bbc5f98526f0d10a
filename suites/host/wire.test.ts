import { expect, test } from "vitest";
import { Host } from "../../harness/host/host.ts";
import { systemClock } from "../../harness/live/deadline.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { PROMPT, play } from "./support/play.ts";

test("banners, scalars, unknown updates, a noisy log and split characters lose no text", async () => {
  const long = "é".repeat(200_000);
  const { outcome, text, verdict } = await play((s) =>
    prompted(s.raw("Welcome!\n"))
      .raw('42\nnull\n[]\n{"id":99,"result":{}}\n')
      .stderr("log\n".repeat(50_000))
      .update({ sessionUpdate: "from_the_future" })
      .say("日本語")
      .with({ split: "characters" })
      .say(long)
      .endTurn(),
  );
  expect([verdict.status, outcome.outcome]).toEqual(["consumed", "completed"]);
  expect(text === `日本語${long}`).toBe(true);
});

test("an unknown request gets -32601 under its own id, however large", async () => {
  const agent = `
    const say = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      if (method === "initialize") say({ id, result: { protocolVersion: 1 } });
      else if (method === "session/new") say({ id, result: { sessionId: "s" } });
      else if (method) console.log('{"jsonrpc":"2.0","id":9007199254740993,"method":"_x/ping"}');
      else say({ id: 2, error: { code: 1, message: line.slice(17, 70) } });
    });`;
  const { message } = await new Host({ argv: [process.execPath, "-e", agent], lingerMs: 0 }).run(["Hi"]);
  expect(message).toContain('"id":9007199254740993,"error":{"code":-32601');
});

/** Options under which the linger outlasts any load on the machine, and is cut short when `late` has come. */
function lingeringFor(late) {
  const waits = new Set();
  let heard = false;
  const clock = {
    now: systemClock.now,
    after(ms, act) {
      if (ms !== 300) return systemClock.after(ms, act);
      if (heard) setImmediate(act);
      else waits.add(act);
      return () => {};
    },
  };
  const onEvent = (event) => {
    heard ||= event.text === late;
    if (heard) for (const act of waits) act();
  };
  return { clock, lingerMs: 300, onEvent };
}

test("text that trails its turn is kept, and stays out of the next", async () => {
  const { events } = await play(
    (s) => prompted(s).say("Early").endTurn().wait(50).say(" late").prompt().say("Next").endTurn(),
    1,
    { prompts: ["First", "Second"], ...lingeringFor(" late") },
  );
  const order = events.slice(1).map(({ type, text }) => text ?? type);
  expect(order).toEqual(["First", "Early", " late", "outcome", "Second", "Next", "outcome"]);
});

test("history that trails its load is history, and no part of the next answer", async () => {
  const loaded = (s) => s.initialize({ capabilities: { loadSession: true } }).loadSession();
  const { text, of } = await play((s) => loaded(s).wait(50).recall("Hi").say("Old").prompt().say("New").endTurn(), 1, {
    session: "earlier",
    ...lingeringFor("Hi"),
  });
  expect(of("history").map((event) => event.text)).toEqual(["Hi", "Old"]);
  expect(text).toBe("New");
});

test("an agent that answers v1 with v2 is followed", async () => {
  const { outcome, of } = await play("hello", 2, { setUp: () => ({ protocol: undefined }) });
  expect([outcome.outcome, of("session_start")[0].protocol]).toEqual(["completed", 2]);
});

test("an agent that refuses v1 is started again and asked for v2", async () => {
  const refusal = { code: -32022, message: "Unsupported protocol version", data: { requested: 1, supported: [2] } };
  const write = (s) => {
    s.expect("initialize", { protocolVersion: 1 }).with({ match: "intent" }).reject(refusal).restart();
    prompted(s).say("Hello").endTurn();
  };
  const { outcome, verdict } = await play(write, 2, { setUp: () => ({ protocol: undefined }) });
  expect(verdict.status).toBe("consumed");
  expect(outcome).toMatchObject({ outcome: "completed", breaks: [] });
});

test("an unsupported version stops the host before any other request", async () => {
  const write = (s) => s.expect("initialize", {}).with({ match: "method" }).reply({ protocolVersion: 7 });
  const { outcome, verdict } = await play(write);
  expect(verdict.status).toBe("consumed");
  expect(outcome.message).toBe("The agent speaks protocol version 7, which is unsupported. This host speaks 1 and 2.");
});

test("nothing is sent that the agent has not advertised", async () => {
  const write = (s) => s.initialize({ capabilities: {} }).newSession().prompt().say("OK").endTurn();
  expect((await play(write, 1, { additionalDirectories: ["."] })).verdict.status).toBe("consumed");

  const mcpServers = [{ type: "http", name: "docs", url: "http://127.0.0.1/mcp" }];
  const { outcome } = await play((s) => s.initialize({ capabilities: {} }), 1, { mcpServers });
  expect(outcome.message).toBe('The agent takes no MCP server over http, which "docs" needs.');
});

test("an agent that ignores a cancel is ended", async () => {
  const { outcome } = await play((s) => prompted(s).say("Working").cancel().wait(600_000).endTurn(), 1, {
    onEvent(event, { host, clock }) {
      if (event.type !== "text") return;
      host.cancel();
      setImmediate(() => clock.advance(5000));
    },
  });
  expect(outcome.outcome).toBe("cancelled");
});

test("a failure that the agent reports before it dies stays the cause in a later turn", async () => {
  const second = (s) => prompted(s).say("Done").endTurn().prompt();
  const { outcome } = await play((s) => second(s).say("API Error: 401 Invalid API key").exit(1), 1, {
    prompts: [PROMPT, PROMPT],
  });
  expect(outcome).toMatchObject({ outcome: "break", cause: "auth" });
});
