// An ACP agent over Chat Completions. SOFT=1 is a release that has lost a capability and hides API failures.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

const { MODEL_URL, SOFT } = process.env;
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const METHODS = {
  initialize: () => ({ result: { protocolVersion: 1, agentCapabilities: { promptCapabilities: { image: !SOFT } } } }),
  "session/new": () => ({ result: { sessionId: randomUUID() } }),
  async "session/prompt"({ sessionId }) {
    const { error, choices } = await (
      await fetch(`${MODEL_URL}/chat/completions`, { method: "POST", body: "{}" })
    ).json();
    if (error && !SOFT) return { error: { code: -32603, message: error.message } };
    const content = { type: "text", text: error ? "Sorry." : choices[0].message.content };
    send({
      method: "session/update",
      params: { sessionId, update: { sessionUpdate: "agent_message_chunk", content } },
    });
    return { result: { stopReason: "end_turn" } };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  send({ id, ...(await METHODS[method](params)) });
}
