import { readConversation } from "../../../harness/recording/conversation.ts";
import { writeNormalised } from "../../../harness/recording/normalise.ts";
import { textSource } from "../../../harness/recording/source.ts";
import { Redactor } from "../../../harness/redact/redactor.ts";
import { AGENTS } from "../../../harness/vendors/agents.ts";

const line = (from, message) => ({ from, line: JSON.stringify({ jsonrpc: "2.0", ...message }) });
export const host = (message) => line("host", message);
export const agent = (message) => line("agent", message);

/** Capture lines of one session. */
export function frames({
  cwd = "/work/app",
  sessionId = "sess-4f9a1c",
  id = (n) => n,
  name = "toy",
  session = {},
} = {}) {
  const update = (sessionUpdate, fields) =>
    agent({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...fields } } });
  return {
    opening: [
      host({ id: id(0), method: "initialize", params: { protocolVersion: 1 } }),
      agent({ id: id(0), result: { protocolVersion: 1, agentInfo: { name, version: "1.0.0" } } }),
      host({ id: id(1), method: "session/new", params: { cwd, mcpServers: [], ...session } }),
      agent({ id: id(1), result: { sessionId } }),
    ],
    update,
    ask: (n, method, params) => host({ id: id(n), method, params: { sessionId, ...params } }),
    prompt: (n, text = "Hi") =>
      host({ id: id(n), method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text }] } }),
    say: (text) => update("agent_message_chunk", { content: { type: "text", text } }),
    end: (n, stopReason = "end_turn") => agent({ id: id(n), result: { stopReason } }),
    cancel: host({ method: "session/cancel", params: { sessionId } }),
  };
}

export const captureText = (lines) => lines.map((value) => `${JSON.stringify(value)}\n`).join("");

export const entriesOf = (text) => readConversation(textSource(text), { exact: true }).entries;

/** The text of the recording for capture lines, or for the text of a file. */
export const redactText = (text, secrets?) => new Redactor(secrets).text(text);

export function normalised(input, { secrets, ...options } = {}) {
  let text = "";
  const entries = entriesOf(typeof input === "string" ? input : captureText(input));
  writeNormalised(entries, { agents: AGENTS, redactor: new Redactor(secrets), ...options }, (more) => {
    text += more;
  });
  return text;
}

export const stepsOf = (text) => text.trim().split("\n").slice(1).map(JSON.parse);

/** Each step in a word: an update's kind, a method, or `result`. */
export const outline = (text) =>
  stepsOf(text).map(({ host, agent, ...other }) => {
    const message = host ?? agent;
    return message ? (message.params?.update?.sessionUpdate ?? message.method ?? "result") : Object.keys(other)[0];
  });

export const saidIn = (text) =>
  stepsOf(text).flatMap(({ agent }) =>
    agent?.params?.update?.sessionUpdate === "agent_message_chunk" ? [agent.params.update.content.text] : [],
  );

/** Cuts `text` into pieces of `size` characters. */
export const pieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, "gu")) ?? [];
