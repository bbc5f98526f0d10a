// The host that each timed test runs, and the conversation that it has.
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import { script } from "acp-replay";

export const TEXTS = ["Hello", " from", " the", " scripted", " agent."];
export const CONVERSATION = script((s) =>
  s
    .initialize()
    .newSession()
    .prompt("Hi")
    .say(...TEXTS)
    .endTurn(),
);

export function converse({ writable, readable }) {
  return client({ name: "bench" })
    .onNotification("session/update", () => {})
    .connectWith(ndJsonStream(writable, readable), async (agent) => {
      await agent.request("initialize", { protocolVersion: 1 });
      const { sessionId } = await agent.request("session/new", { cwd: process.cwd(), mcpServers: [] });
      await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Hi" }] });
    });
}

export const times = (count) => [...Array(count).keys()];
