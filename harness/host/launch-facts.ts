import type { JsonObject } from "../wire/json.ts";

/** How a vendor's agent is started for a task. It is the part of a catalogue row that `dispatch` reads. */
export interface LaunchFacts {
  /** The kinds of account that must run on the plain command, each with the reason. */
  legacyOnly: Record<string, string>;
  acp?: AcpLaunch;
  /** Where each feature of the plain command goes under ACP. */
  routes?: readonly Route[];
}

export interface AcpLaunch {
  /** The kinds of account that it can start. */
  authKinds: readonly string[];
  build(input: LaunchInput): AgentLaunch;
}

export interface LaunchInput {
  authKind: string;
}

/** The part of launch.json that comes from the row. */
export interface AgentLaunch {
  argv: string[];
  env: Record<string, string>;
  session_meta: JsonObject;
  mcp_servers: JsonObject[];
}

export interface Route {
  item: string;
  to: "option" | "host" | "legacy_only";
  /** The option's path, what the host does, or the reason for the gap. */
  how: string;
}
