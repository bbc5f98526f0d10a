// A correct host that is built unlike host.mjs: on the SDK, with a shell for its terminals, and with its text in
// coloured, ASCII-only JSON at the end of the turn. It answers permissions at once, and starts a dead agent again.
import { spawn } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import { flags } from "./fault.mjs";

const terminals = [];
let text = "";

const app = client({ name: "sdk-host" })
  .onNotification("session/update", ({ params: { update } }) => {
    if (update.sessionUpdate === "agent_message_chunk") text += update.content.text ?? "";
  })
  .onRequest("session/request_permission", ({ params: { options } }) => {
    const { optionId } = options.find(({ kind }) => kind.startsWith(flags.permission === "allow" ? "allow" : "reject"));
    return { outcome: { outcome: "selected", optionId } };
  })
  .onRequest("fs/read_text_file", async ({ params: { path, line, limit } }) => {
    const lines = (await readFile(path, "utf8")).split("\n").slice((line ?? 1) - 1);
    return { content: lines.slice(0, limit ?? undefined).join("\n") };
  })
  .onRequest("fs/write_text_file", ({ params: { path, content } }) => writeFile(path, content))
  .onRequest("terminal/create", ({ params: { command, args = [] } }) => {
    const child = spawn(`exec ${[command, ...args].join(" ")}`, { shell: true });
    const exit = new Promise((resolve) => child.on("close", (exitCode, signal) => resolve({ exitCode, signal })));
    const terminal = { child, exit, output: "" };
    child.stdout.on("data", (bytes) => (terminal.output += bytes));
    return { terminalId: String(terminals.push(terminal) - 1) };
  })
  .onRequest("terminal/wait_for_exit", ({ params }) => terminals[params.terminalId].exit)
  .onRequest("terminal/output", ({ params }) => ({ output: terminals[params.terminalId].output, truncated: false }))
  .onRequest("terminal/kill", ({ params }) => terminals[params.terminalId].child.kill() && {})
  .onRequest("terminal/release", () => ({}));

async function converse(agent) {
  const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true }, terminal: true };
  const hello = await agent.request("initialize", { protocolVersion: 1, clientCapabilities });
  if (hello.protocolVersion !== 1) throw new Error("Unsupported version");
  const place = { cwd: process.cwd(), mcpServers: [] };
  const loads = flags.session && hello.agentCapabilities.loadSession;
  const loaded = loads && (await agent.request("session/load", { ...place, sessionId: flags.session }).catch(() => {}));
  const { sessionId = flags.session, modes } = loaded || (await agent.request("session/new", place));
  if (flags.mode && !modes) throw new Error("This agent has no modes");
  if (flags.mode) await agent.request("session/set_mode", { sessionId, modeId: flags.mode });
  process.on("SIGINT", () => agent.notify("session/cancel", { sessionId }));
  for (const words of flags.prompt) {
    text = "";
    const { stopReason } = await agent.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text: words }],
    });
    await new Promise(setImmediate);
    const ascii = JSON.stringify({ text }).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    console.log(`\x1b[1magent>\x1b[0m ${ascii}`);
    if (stopReason !== "end_turn") throw new Error(`Stopped: ${stopReason}`);
  }
}

for (let tries = 2; tries > 0; tries--) {
  const child = spawn(flags.agent, { detached: true, stdio: ["pipe", "pipe", "inherit"] });
  try {
    await app.connectWith(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), converse);
    process.exitCode = 0;
    break;
  } catch (error) {
    console.error(error);
    process.exitCode = 7;
    if (!/closed/.test(error.message)) break;
  } finally {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {}
  }
}
