import {
  ADDITIONAL_DIRECTORIES,
  FOR_BLOCK,
  FOR_METHOD,
  FOR_TRANSPORT,
  SYSTEM_PROMPT,
  SYSTEM_PROMPT_OVERRIDE,
} from "../../protocol/capabilities.ts";
import { initializeParams } from "../../protocol/host-messages.ts";
import type { ProtocolVersion } from "../../protocol/versions.ts";
import type { JsonObject } from "../../wire/json.ts";

// What the checks ask for.

/** A `_meta` that any message may carry. */
export const TRACE: JsonObject = { traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01" };

/** The params of the checks' `initialize`. */
export function helloParams(version: ProtocolVersion, capabilities: JsonObject = {}): JsonObject {
  return initializeParams(version, { name: "acp-replay", version: "0" }, capabilities);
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
