// A correct agent as one writes it in a hurry: one version, counted ids, no validation, and the same turn for any
// prompt. `node plain-agent.mjs VERSION STORE`, where every process keeps its sessions in the folder STORE.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [version, store] = process.argv.slice(2);
const v2 = version === "2";
const out = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tell = (sessionId, sessionUpdate, rest) =>
  out({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...rest } } });
const text = (words) => ({ type: "text", text: words });
const read = (sessionId) => JSON.parse(readFileSync(join(store, sessionId), "utf8"));
const sessions = {};
const asked = {};
let [made, count] = [0, 0];

function keep(sessionId, who, messageId, words) {
  sessions[sessionId].log.push([who, messageId, words]);
  writeFileSync(join(store, sessionId), JSON.stringify(sessions[sessionId].log));
}

async function prompt(id, { sessionId, prompt: blocks }) {
  const session = sessions[sessionId];
  const [question, messageId] = [`m${++count}`, `m${++count}`];
  session.cancelled = false;
  keep(sessionId, "user", question, blocks.map((block) => block.text).join(" "));
  if (v2) {
    out({ id, result: { messageId: question } });
    tell(sessionId, "user_message", { messageId: question, content: blocks });
    tell(sessionId, "state_update", { state: "running" });
  }
  for (let word = 0; word < 5 && !session.cancelled; word++) {
    tell(sessionId, "agent_message_chunk", { messageId, content: text("la ") });
    await new Promise((resolve) => {
      setTimeout(resolve, 30);
      session.wake = resolve;
    });
  }
  keep(sessionId, "agent", messageId, "la la la");
  if (!session.cancelled) await tool(sessionId);
  const stopReason = session.cancelled ? "cancelled" : "end_turn";
  if (v2) tell(sessionId, "state_update", { state: "idle", stopReason });
  else out({ id, result: { stopReason } });
}

async function tool(sessionId) {
  const toolCall = { toolCallId: "call_1" };
  tell(sessionId, v2 ? "tool_call_update" : "tool_call", { ...toolCall, title: "Think", status: "pending" });
  const options = [{ optionId: "ok", name: "OK", kind: "allow_once" }];
  const about = v2 ? { title: "Think?", subject: { type: "tool_call", toolCall } } : { toolCall };
  out({ id: ++count, method: "session/request_permission", params: { sessionId, options, ...about } });
  const { outcome } = await new Promise((resolve) => Object.assign(asked, { [count]: resolve }));
  tell(sessionId, "tool_call_update", { ...toolCall, status: outcome.optionId === "ok" ? "completed" : "failed" });
}

function reopen(id, { sessionId, replayFrom }) {
  const log = read(sessionId);
  sessions[sessionId] = { log };
  for (const [who, messageId, words] of v2 && !replayFrom ? [] : log) {
    tell(sessionId, `${who}_message_chunk`, { messageId, content: text(words) });
  }
  if (v2 && replayFrom) tell(sessionId, "replay_complete");
  if (v2) tell(sessionId, "state_update", { state: "idle" });
  out({ id, result: {} });
}

function cancel(sessionId) {
  if (sessions[sessionId]) Object.assign(sessions[sessionId], { cancelled: true }).wake?.();
}

async function close(id, sessionId) {
  cancel(sessionId);
  await sessions[sessionId]?.work;
  out({ id, result: {} });
}

// From Node 24 on, readline also ends a line at U+2028, which may stand inside a message.
let rest = "";
process.stdin.setEncoding("utf8").on("end", () => process.exit());
process.stdin.on("data", (text) => {
  const lines = text.split("\n");
  lines[0] = rest + lines[0];
  rest = lines.pop();
  for (const line of lines) take(line);
});

function take(line) {
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return out({ error: { code: -32700, message: "Parse error" } });
  }
  const { id, method, params = {}, result } = message;
  const { sessionId } = params;
  if (!method) return asked[id]?.(result);
  if (id === undefined) return method === "session/cancel" && cancel(sessionId);
  if (sessionId && !existsSync(join(store, sessionId)))
    return out({ id, error: { code: -32602, message: "No session" } });
  if (method === "initialize") {
    const own = v2
      ? { info: { name: "plain", version: "1" }, capabilities: { session: {} } }
      : { agentCapabilities: { loadSession: true } };
    return out({ id, result: { protocolVersion: Number(version), ...own } });
  }
  if (method === "session/new") {
    const name = `session-${++made}`;
    sessions[name] = { log: [] };
    writeFileSync(join(store, name), "[]");
    return out({ id, result: { sessionId: name } });
  }
  if (method === "session/prompt") return Object.assign(sessions[sessionId], { work: prompt(id, params) });
  if (method === (v2 ? "session/resume" : "session/load")) return reopen(id, params);
  if (v2 && method === "session/list") return out({ id, result: { sessions: [] } });
  if (v2 && method === "session/close") return close(id, sessionId);
  out({ id, error: { code: -32601, message: "Method not found" } });
}
