import { asObject, type Json, type JsonObject } from "../wire/json.ts";
import type { Message } from "../wire/message.ts";
import { type MethodCall, textBlock } from "./host-messages.ts";
import type { ProtocolVersion, Speaker } from "./versions.ts";

// What an agent sends, in either version. Scripts store these, so the order of their keys is fixed.

/** A prompt that is being answered. */
export interface PromptAddress {
  version: ProtocolVersion;
  sessionId: string;
  /** The id of its request. */
  id?: Json | undefined;
}

/** `capabilities` are v1's. A v2 agent offers sessions, which it can always resume. */
export function initializeResult(version: ProtocolVersion, info: JsonObject, capabilities: object): JsonObject {
  return version === 1
    ? { protocolVersion: 1, agentInfo: info, agentCapabilities: capabilities as JsonObject }
    : { protocolVersion: 2, info, capabilities: { session: {} } };
}

/** A config option that offers `options`: values, or groups of them. It is in v1's form, for `configOptionsIn`. */
export function selectOption(
  id: string,
  category: string,
  currentValue: string,
  options: JsonObject[],
): JsonObject & { id: string } {
  return { id, name: id, category, type: "select", currentValue, options };
}

/** Config options that are given in v1's form. */
export function configOptionsIn(version: ProtocolVersion, options: { id: string }[]): JsonObject[] {
  if (version === 1) return options;
  const inV2 = ({ group, ...rest }: JsonObject): JsonObject =>
    group === undefined ? rest : { groupId: group, ...rest };
  return options.map(({ id, ...rest }: JsonObject) => ({
    configId: id as string,
    ...rest,
    ...(Array.isArray(rest.options) && { options: rest.options.map((choice) => inV2(asObject(choice))) }),
  }));
}

export function updateMessage(sessionId: string, update: object): Message {
  return { method: "session/update", params: { sessionId, update: update as JsonObject } };
}

/** The update that reports a session's state, which only v2 has. */
export function stateUpdate(state: "running" | "requires_action" | "idle", fields?: object): JsonObject {
  return { sessionUpdate: "state_update", state, ...fields };
}

/** The updates between a reopened session's history, if it was replayed, and the answer. */
export function reopenedUpdates(version: ProtocolVersion, replayed: boolean): JsonObject[] {
  return version === 1 ? [] : [...(replayed ? [{ sessionUpdate: "replay_complete" }] : []), stateUpdate("idle")];
}

export function textChunk(text: string, speaker: Speaker = "agent", messageId?: string): JsonObject {
  const sessionUpdate = speaker === "thought" ? "agent_thought_chunk" : `${speaker}_message_chunk`;
  return { sessionUpdate, ...(messageId !== undefined && { messageId }), content: textBlock(text) };
}

/** The update that announces a tool call. */
export function newToolCall(version: ProtocolVersion, toolCallId: string, fields: object): JsonObject {
  return { sessionUpdate: version === 1 ? "tool_call" : "tool_call_update", toolCallId, ...fields };
}

export function toolCallUpdate(toolCallId: string, fields: object): JsonObject {
  return { sessionUpdate: "tool_call_update", toolCallId, ...fields };
}

export function permissionCall(
  { version, sessionId }: PromptAddress,
  toolCall: JsonObject,
  options: object[],
): MethodCall {
  const title = toolCall.title ?? "Run the tool";
  const about = version === 1 ? { toolCall } : { title, subject: { type: "tool_call", toolCall } };
  return ["session/request_permission", { sessionId, ...about, options: options as Json }];
}

/** What v2 asks for before any output: a receipt, the prompt as the user's message, and a report of work. */
export function turnStart(
  { version, sessionId, id }: PromptAddress,
  messageId: string,
  content: Json | undefined,
): Message[] {
  if (version === 1) return [];
  const updates = [{ sessionUpdate: "user_message", messageId, content }, stateUpdate("running")];
  return [{ id, result: { messageId } }, ...updates.map((update) => updateMessage(sessionId, update))];
}

/** `fields` are the stop reason and whatever goes beside it. */
export function turnEnd({ version, sessionId, id }: PromptAddress, fields: JsonObject): Message {
  return version === 1 ? { id, result: fields } : updateMessage(sessionId, stateUpdate("idle", fields));
}

export function turnFailure(prompt: PromptAddress, error: Json): Message {
  return prompt.version === 1 ? { id: prompt.id, error } : turnEnd(prompt, { stopReason: "error", error });
}
