// A toy agent on the official SDK. Like a real one, it has new ids and times on every run, and it can leak a key.
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream } from "@agentclientprotocol/sdk";

let folder;

agent({ name: "toy" })
  .onRequest("initialize", () => ({ protocolVersion: 1, agentInfo: { name: "toy", version: "1.0.0" } }))
  .onRequest("session/new", ({ params }) => {
    folder = params.cwd;
    return { sessionId: randomUUID(), _meta: { pid: process.pid, createdAt: new Date().toISOString() } };
  })
  .onRequest("session/prompt", async ({ params: { sessionId }, client }) => {
    const key = process.env.TOY_API_KEY;
    const answer = `Hello. I work in ${folder}${key ? `, with the key ${key}` : ""}.`;
    for (const text of answer.match(/.{1,8}/g)) {
      const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
      await client.notify("session/update", { sessionId, update });
    }
    return { stopReason: "end_turn" };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
