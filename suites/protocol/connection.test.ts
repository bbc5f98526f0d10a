import { expect, test } from "vitest";
import { Connection } from "../../harness/protocol/connection.ts";
import { lint } from "../../harness/protocol/lint.ts";
import { entryOfStep } from "../../harness/recording/steps.ts";

const host = (message) => ({ host: { jsonrpc: "2.0", ...message } });
const agent = (message) => ({ agent: { jsonrpc: "2.0", ...message } });
const prompt = (id) => host({ id, method: "session/prompt", params: { sessionId: "s", prompt: [] } });
const hello = (protocolVersion) => [
  host({ id: 0, method: "initialize", params: { protocolVersion } }),
  agent({ id: 0, result: { protocolVersion } }),
];

function after(...steps) {
  const connection = new Connection();
  const frames = steps.map((step) => connection.take(entryOfStep(step)));
  return { connection, last: frames.at(-1) };
}

test.each([{ exit: 0 }, { exit: 3 }, { restart: true }])(
  "%o ends the process, and turns go on being counted",
  (end) => {
    const { connection, last } = after(...hello(1), prompt(1), end);
    expect([last, connection.agent, connection.open.host.size]).toEqual([undefined, undefined, 0]);
    expect(connection.openTurns()).toEqual([]);
    expect(connection.take(entryOfStep(prompt(1)))?.turn?.index).toBe(1);
  },
);

test.each([{ wait: 1 }, { stderr: "log" }, { raw: "eAo=" }])("%o changes nothing", (step) => {
  const { connection, last } = after(...hello(1), prompt(1), step);
  expect([last, connection.openTurns().length]).toEqual([undefined, 1]);
});

const idsOf = (...steps) => lint(steps.map((step, at) => entryOfStep(step, at + 1))).map(({ id }) => id);

test("lint takes an initialize after an exit for a new process", () => {
  expect(idsOf(...hello(1), prompt(0), { exit: 1 }, ...hello(1))).toEqual(idsOf(...hello(1), prompt(0), { exit: 1 }));
  expect(idsOf(...hello(1), prompt(0), ...hello(1))).toContainEqual(expect.stringMatching(/\bid\b/));
});

test("lint does not blame a host for a line that crossed the exit", () => {
  const cancel = host({ method: "session/cancel", params: { sessionId: "s" } });
  expect(idsOf(...hello(1), prompt(1), { exit: 1 }, cancel)).toEqual(
    idsOf(...hello(1), prompt(1), cancel, { exit: 1 }),
  );
});

test("a v2 cancel does not end a prompt that was sent after it", () => {
  const state = (fields) =>
    agent({
      method: "session/update",
      params: { sessionId: "s", update: { sessionUpdate: "state_update", ...fields } },
    });
  const endedBy = (stopReason) =>
    after(
      ...hello(2),
      prompt(1),
      agent({ id: 1, result: {} }),
      state({ state: "running" }),
      prompt(2),
      agent({ id: 2, result: {} }),
      host({ method: "session/cancel", params: { sessionId: "s" } }),
      prompt(3),
      agent({ id: 3, result: {} }),
      state({ state: "idle", stopReason }),
    ).last?.ends.map(({ request }) => request.id);
  expect(endedBy("cancelled")).toEqual([1, 2]);
  expect(endedBy("end_turn")).toEqual([1, 2, 3]);
});
