import type { Json, JsonObject } from "../wire/json.ts";
import type { ProtocolVersion } from "./versions.ts";

// What a host sends, in either version. Scripts and recordings store these, so the order of their keys is fixed.

/** A request or a notification, to be spread into whatever sends it. */
export type MethodCall = [method: string, params: JsonObject];

/** What asks a v2 resume for the whole history. */
export const FROM_START: JsonObject = { replayFrom: { type: "start" } };

export function initializeParams(version: ProtocolVersion, info: JsonObject, capabilities: JsonObject): JsonObject {
  return version === 1
    ? { protocolVersion: 1, clientInfo: info, clientCapabilities: capabilities }
    : { protocolVersion: 2, info, capabilities };
}

export function loginCall(version: ProtocolVersion, methodId: string): MethodCall {
  return [version === 1 ? "authenticate" : "auth/login", { methodId }];
}

/** The least that opens a session, new or not. */
export function openParams(cwd: string): JsonObject {
  return { cwd, mcpServers: [] };
}

/** Reopens the session that `params` name, with its history. */
export function replayCall(version: ProtocolVersion, params: JsonObject): MethodCall {
  return version === 1 ? ["session/load", params] : ["session/resume", { ...params, ...FROM_START }];
}

export function setOptionCall(
  version: ProtocolVersion,
  sessionId: string,
  configId: string | undefined,
  value: string | boolean,
): MethodCall {
  const type = typeof value === "boolean" ? { type: "boolean" } : version === 2 && { type: "id" };
  return ["session/set_config_option", { sessionId, configId, ...type, value }];
}

/** Only v1 has this. */
export function setModeCall(sessionId: string, modeId: string): MethodCall {
  return ["session/set_mode", { sessionId, modeId }];
}

export function promptCall(sessionId: string, prompt: Json[], fields?: JsonObject): MethodCall {
  return ["session/prompt", { sessionId, prompt, ...fields }];
}

export function cancelCall(sessionId: string, fields?: JsonObject): MethodCall {
  return ["session/cancel", { sessionId, ...fields }];
}

/** The answer to a permission request. With no option, it says that the turn was cancelled. */
export function permissionResult(option?: { optionId?: Json | undefined }): JsonObject {
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** A content block, for either side. */
export function textBlock(text: string): { type: "text"; text: string } {
  return { type: "text", text };
}
