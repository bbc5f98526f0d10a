import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { has, state, update } from "./wire.mjs";

/** For each child, the function that cancels it. */
export const children = new Map();

export async function delegate(turn) {
  const [parent, child] = [turn.session.sessionId, randomUUID()];
  const report = (snapshot) => {
    if (state.version === 2) update(child, "state_update", snapshot);
    if (!has("no-mirror")) update(parent, "subagent_update", { sessionId: child, state: snapshot });
  };
  const cancelled = new Promise((resolve) => children.set(child, has("child-cancels-parent") ? turn.stop : resolve));
  update(parent, "subagent_update", { sessionId: child, capabilities: { cancel: {} } });
  const content = { type: "text", text: "Count." };
  const ends = { senderSessionId: parent, recipientSessionId: child, content: [content] };
  update(parent, "session_message", {
    ...ends,
    messageId: "out",
    recipientMessageId: has("bad-reference") ? "x" : "in",
  });
  update(child, "session_message", { ...ends, messageId: "in", senderMessageId: "out" });
  if (has("task-as-user")) update(child, "user_message_chunk", { messageId: "task", content });
  report({ state: "running" });
  const stopped = await Promise.race([cancelled.then(() => true), turn.stopped, delay(1500)]);
  if (turn.cancelled && has("child-outlives-parent")) return child;
  if (has("child-ignores-cancel")) await delay(50);
  update(child, "agent_message_chunk", { messageId: "answer", content });
  report({ state: "idle", stopReason: stopped && !has("child-ignores-cancel") ? "cancelled" : "end_turn" });
  return child;
}

export function replayChild(parent, child) {
  update(parent, "subagent_update", { sessionId: child });
  update(child, "agent_message", { messageId: "answer", content: [{ type: "text", text: "Count." }] });
  if (!has("open-child-history")) update(child, "replay_complete");
}
