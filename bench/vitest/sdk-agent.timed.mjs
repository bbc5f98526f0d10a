// The floor: the mock that a host's author would write by hand, which checks nothing.
import { agent, ndJsonStream } from "@agentclientprotocol/sdk";
import { test } from "vitest";
import { converse, TEXTS, times } from "./host.mjs";

for (const run of times(200)) {
  test(`${run}`, () => {
    const [toAgent, toHost] = [new TransformStream(), new TransformStream()];
    agent({ name: "mock" })
      .onRequest("initialize", () => ({ protocolVersion: 1 }))
      .onRequest("session/new", () => ({ sessionId: "one" }))
      .onRequest("session/prompt", async ({ client }) => {
        for (const text of TEXTS) {
          const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
          await client.notify("session/update", { sessionId: "one", update });
        }
        return { stopReason: "end_turn" };
      })
      .connect(ndJsonStream(toHost.writable, toAgent.readable));
    return converse({ writable: toAgent.writable, readable: toHost.readable });
  });
}
