import { configIdOf, type ProtocolVersion } from "../../protocol/versions.ts";
import { type JsonObject, valueAt } from "../../wire/json.ts";

// What the checks ask for, and how v1 and v2 spell it.

/** A `_meta` that any message may carry. */
export const TRACE: JsonObject = { traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01" };

const INFO = { name: "acp-replay", version: "0" };

export function initializeParams(version: ProtocolVersion, capabilities: JsonObject = {}): JsonObject {
  return version === 1
    ? { protocolVersion: 1, clientInfo: INFO, clientCapabilities: capabilities }
    : { protocolVersion: 2, info: INFO, capabilities };
}

export function loginMethod(version: ProtocolVersion): string {
  return version === 1 ? "authenticate" : "auth/login";
}

export function optionParams(
  version: ProtocolVersion,
  sessionId: string,
  option: JsonObject,
  value: string,
): JsonObject {
  return { sessionId, configId: configIdOf(option), ...(version === 2 && { type: "id" }), value };
}

/** The request that reopens a session with its history. */
export function replayRequest(version: ProtocolVersion): [method: string, params: JsonObject] {
  return version === 1 ? ["session/load", {}] : ["session/resume", { replayFrom: { type: "start" } }];
}

/** Where the result of `initialize` advertises each feature, in v1 and in v2. */
const FEATURES = {
  sessions: ["", "session"],
  replay: ["loadSession", "session"],
  resume: ["sessionCapabilities.resume", "session"],
  list: ["sessionCapabilities.list", "session"],
  close: ["sessionCapabilities.close", "session"],
  delete: ["sessionCapabilities.delete", "session.delete"],
  additionalDirectories: ["sessionCapabilities.additionalDirectories", "session.additionalDirectories"],
  systemPrompt: ["sessionCapabilities.systemPrompt", "session.systemPrompt"],
  override: ["sessionCapabilities.systemPrompt.override", "session.systemPrompt.override"],
  image: ["promptCapabilities.image", "session.prompt.image"],
  audio: ["promptCapabilities.audio", "session.prompt.audio"],
  embeddedContext: ["promptCapabilities.embeddedContext", "session.prompt.embeddedContext"],
  stdioServers: ["", "session.mcp.stdio"],
  httpServers: ["mcpCapabilities.http", "session.mcp.http"],
  authStatus: ["auth.status", "auth.status"],
  logout: ["auth.logout", ""],
} as const;

export type Feature = keyof typeof FEATURES;

/** The capability that stands for a feature. It is empty where the version needs none. */
export function capabilityOf(feature: Feature, version: ProtocolVersion): string {
  return FEATURES[feature][version === 1 ? 0 : 1];
}

export function advertises(capabilities: JsonObject, feature: Feature, version: ProtocolVersion): boolean {
  const path = capabilityOf(feature, version);
  return path === "" || Boolean(valueAt(capabilities, path.split(".")));
}
