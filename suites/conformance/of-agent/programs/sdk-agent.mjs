// A correct agent on the official SDK, for v1 and v2, with sessions in memory.
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import * as v1 from "@agentclientprotocol/sdk";
import * as v2 from "@agentclientprotocol/sdk/experimental/v2";

const info = { name: "sdk-agent", version: "1.0.0" };
const sessions = new Map();

function create({ params: { cwd } }) {
  const sessionId = randomUUID();
  sessions.set(sessionId, { sessionId, cwd, history: [], stops: new Set(), queue: Promise.resolve() });
  return { sessionId };
}

function find(sdk, sessionId) {
  if (!sessions.has(sessionId)) throw new sdk.RequestError(-32002, "No such session", { sessionId });
  return sessions.get(sessionId);
}

function cancel({ params }) {
  const session = sessions.get(params.sessionId);
  for (const stop of session?.stops ?? []) stop.abort();
  return session?.queue;
}

/** Runs `work` after the session's earlier turns. It gets a function that speaks and gives the stop reason. */
function queued(session, client, work) {
  const stop = new AbortController();
  const messageId = randomUUID();
  const speak = async () => {
    for (const text of ["One, ", "two, ", "three."]) {
      await delay(30);
      if (stop.signal.aborted) return "cancelled";
      const update = { sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } };
      session.history.push(update);
      await client.notify("session/update", { sessionId: session.sessionId, update });
    }
    return "end_turn";
  };
  session.stops.add(stop);
  session.queue = session.queue.then(() => work(speak)).finally(() => session.stops.delete(stop));
  return session.queue;
}

const first = v1
  .agent(info)
  .onRequest("initialize", () => ({ protocolVersion: 1, agentInfo: info, agentCapabilities: {} }))
  .onRequest("session/new", create)
  .onRequest("session/prompt", async ({ params, client }) => ({
    stopReason: await queued(find(v1, params.sessionId), client, (speak) => speak()),
  }))
  .onNotification("session/cancel", (call) => void cancel(call));

const second = v2
  .agent(info)
  .onRequest("initialize", () => ({ protocolVersion: 2, info, capabilities: { session: {} } }))
  .onRequest("session/new", create)
  .onRequest("session/list", ({ params }) => ({
    sessions: [...sessions.values()]
      .filter(({ cwd }) => cwd === (params.cwd ?? cwd))
      .map(({ sessionId, cwd }) => ({ sessionId, cwd })),
  }))
  .onRequest("session/resume", async ({ params: { sessionId, replayFrom }, client }) => {
    const { history } = find(v2, sessionId);
    const replay = replayFrom ? [...history, { sessionUpdate: "replay_complete" }] : [];
    for (const update of [...replay, { sessionUpdate: "state_update", state: "idle" }]) {
      await client.notify("session/update", { sessionId, update });
    }
    return {};
  })
  .onRequest("session/close", async (call) => {
    await cancel(call);
    return {};
  })
  .onRequest("session/prompt", ({ params: { sessionId, prompt }, client }) => {
    const session = find(v2, sessionId);
    const tell = (update) => client.notify("session/update", { sessionId, update });
    const message = { sessionUpdate: "user_message", messageId: randomUUID(), content: prompt };
    return new Promise((accept) =>
      queued(session, client, async (speak) => {
        session.history.push(message);
        await tell(message);
        accept({ messageId: message.messageId });
        await tell({ sessionUpdate: "state_update", state: "running" });
        await tell({ sessionUpdate: "state_update", state: "idle", stopReason: await speak() });
      }).catch(() => {}),
    );
  })
  .onNotification("session/cancel", (call) => void cancel(call));

const stream = v2.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin));
await v2.agentProtocolRouter().withV1(first).withV2(second).connect(stream).closed;
process.exit(0);
