import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { openChannel } from "../../harness/live/open-channel.ts";
import { Player } from "../../harness/replay/player/player.ts";
import { replayStreams } from "../../harness/replay/run/in-process.ts";
import { runAgent as runOnChannel } from "../../harness/replay/run/run-agent.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { drive } from "./driver.ts";

export const start = (s) => s.initialize().newSession();

export const INITIALIZE = { id: "a", method: "initialize", params: { protocolVersion: 1 } };
export const NEW_SESSION = { id: "b", method: "session/new", params: { cwd: "/live", mcpServers: [] } };
export const SESSION = "5e551040-0000-4000-8000-000000000001";

export const request = (id, method, params) => ({ id, method, params: { sessionId: SESSION, ...params } });
export const prompt = (text, more) => request("c", "session/prompt", { prompt: [{ type: "text", text }], ...more });
export const wireOf = (...messages) =>
  messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");

/** The agent's player with no streams. `send` gives it messages or lines, and returns what it then does. */
export function agentOf(write, options = {}) {
  const played = typeof write === "function" ? script(write) : write;
  const player = new Player(played, { side: "agent", folder: "/nowhere", ...options });
  const drain = () => {
    const done = [];
    for (let action = player.next(); action !== undefined; action = player.next()) {
      done.push(...(Buffer.isBuffer(action) ? String(action).trimEnd().split("\n").map(JSON.parse) : [action]));
    }
    return done;
  };
  const send = (...messages) =>
    messages.flatMap((message) => {
      player.receive(typeof message === "string" ? message : wireOf(message).trimEnd());
      return drain();
    });
  return { player, send, drain };
}

/** The verdict after the handshake and these messages. */
export function verdictAfter(write, messages, options) {
  const { player, send } = agentOf(write, options);
  send(INITIALIZE, NEW_SESSION, ...messages);
  return player.verdict;
}

/** Has the independent driver send the host lines of `frames` to `script`, which must match exactly. */
export async function driveInProcess(script, frames) {
  const agent = replayStreams(script, { match: "exact", effects: "allow" });
  const writer = agent.writable.getWriter();
  const lines = createInterface({ input: Readable.fromWeb(agent.readable) });
  const replayed = await drive(frames, (line) => writer.write(Buffer.from(line)), lines);
  return { replayed, verdict: await agent.finish() };
}

/** Plays the host's side of a script to the agent that `argv` starts. */
export function runAgent(argv, script, options = {}) {
  return runOnChannel((cwd) => openChannel(argv, { cwd }), script, options);
}
