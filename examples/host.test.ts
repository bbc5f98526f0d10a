import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import { script, test } from "acp-replay/vitest";
import { expect } from "vitest";

test("my host finishes a turn", async ({ replay }) => {
  const agent = replay(script((s) => s.initialize().newSession().prompt("Hi").say("Hello").endTurn()));
  const { writable, readable } = agent.streams();
  await client({ name: "my-host" }).connectWith(ndJsonStream(writable, readable), async (acp) => {
    await acp.request("initialize", { protocolVersion: 1 });
    const { sessionId } = await acp.request("session/new", { cwd: agent.cwd, mcpServers: [] });
    await acp.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Hi" }] });
  });
  expect(agent).toHaveOutcome("completed");
  expect(agent).toConform();
});
