import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";

/** One turn of a host on the SDK. Gives what the agent said. */
export function turn({ writable, readable }, text = "Hi", { cwd = "/project", session } = {}) {
  let said = "";
  const host = client({ name: "host" }).onNotification("session/update", ({ params: { update } }) => {
    if (update.sessionUpdate === "agent_message_chunk") said += update.content.text;
  });
  return host.connectWith(ndJsonStream(writable, readable), async (agent) => {
    await agent.request("initialize", { protocolVersion: 1 });
    if (session) await agent.request("session/resume", { sessionId: session, cwd });
    const sessionId = session ?? (await agent.request("session/new", { cwd, mcpServers: [] })).sessionId;
    await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    await new Promise(setImmediate);
    return said;
  });
}

/** The same, with the agent as a program, which is killed at the end as an editor would. */
export async function spawnedTurn(command, args, ...rest) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "ignore"] });
  child.stdin.on("error", () => {});
  try {
    return await turn({ writable: Writable.toWeb(child.stdin), readable: Readable.toWeb(child.stdout) }, ...rest);
  } finally {
    child.kill("SIGKILL");
  }
}
