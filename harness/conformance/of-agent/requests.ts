import {
  ADDITIONAL_DIRECTORIES,
  FOR_BLOCK,
  FOR_METHOD,
  FOR_TRANSPORT,
  SYSTEM_PROMPT,
  SYSTEM_PROMPT_OVERRIDE,
} from "../../protocol/capabilities.ts";
import { configIdOf, type ProtocolVersion } from "../../protocol/versions.ts";
import type { JsonObject } from "../../wire/json.ts";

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

/** The optional features that checks ask for, and the capability that stands for each. */
export const FEATURES = {
  sessions: FOR_METHOD.get("session/new"),
  replay: { ...FOR_METHOD.get("session/resume"), ...FOR_METHOD.get("session/load") },
  resume: FOR_METHOD.get("session/resume"),
  list: FOR_METHOD.get("session/list"),
  close: FOR_METHOD.get("session/close"),
  delete: FOR_METHOD.get("session/delete"),
  authStatus: FOR_METHOD.get("auth/status"),
  logout: FOR_METHOD.get("logout"),
  additionalDirectories: ADDITIONAL_DIRECTORIES,
  systemPrompt: SYSTEM_PROMPT,
  override: SYSTEM_PROMPT_OVERRIDE,
  image: FOR_BLOCK.get("image"),
  audio: FOR_BLOCK.get("audio"),
  embeddedContext: FOR_BLOCK.get("resource"),
  stdioServers: FOR_TRANSPORT.get("stdio"),
  httpServers: FOR_TRANSPORT.get("http"),
} as const;

export type Feature = keyof typeof FEATURES;
