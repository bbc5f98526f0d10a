import type { AcpDialect } from "../classify/dialect.ts";
import type { Json, JsonObject } from "../wire/json.ts";
import type { KeyRules } from "./keys.ts";
import type { Launch } from "./launch-file.ts";

/** How a vendor's agent is started for a task. It is the part of a catalogue row that `dispatch` reads. */
export interface LaunchFacts {
  /** The kinds of account that must run on the plain command, each with the reason. */
  legacyOnly: Record<string, string>;
  acp?: AcpLaunch;
  /** Where each feature of the plain command goes under ACP. */
  routes?: readonly Route[];
}

export interface AcpLaunch {
  /** The kinds of account that it is known to start. */
  authKinds: readonly string[];
  /** Those of them that need no key command. */
  keyless?: readonly string[];
  /** For a kind of account, the providers' variables that it signs in with, and so inherits. */
  inherits?: Record<string, readonly string[]>;
  /** The launch for an account, from what the route table has made of the task. `folder` is the attempt's own. */
  build(routed: { authKind: string; folder: string; options: JsonObject; env: Record<string, string> }): AgentLaunch;
  /** Runs just before the spawn, and returns the command to start. Nothing of it enters launch.json. */
  prepare(launch: AgentLaunch, tools: PrepareTools): Promise<string[]>;
}

/** The part of launch.json that comes from the row. */
export type AgentLaunch = Pick<Launch, "argv" | "env" | "session_meta" | "mcp_servers">;

/** A row is data, so its `prepare` step is lent whatever touches the machine. */
export interface PrepareTools {
  /** Makes a private folder with these files in it. One that exists is the user's, and is left as it is. */
  makeFolder(path: string, files?: Record<string, string>): void;
  /** The launch's command. If that is `program` and PATH lacks it, the row's pinned adapter takes its place. */
  orPinned(program: string): Promise<string[]>;
}

/** One feature of a vendor's plain command, and what becomes of it under ACP. */
export type Route = {
  item: string;
  /** The option's path, what the host does, or the reason for the gap. */
  how: string;
} & (
  | { to: "option"; takes: RouteInput; as?(value: Json): Json }
  /** With `variable`, the host passes the value in the environment, on either runtime. */
  | { to: "host"; takes?: RouteInput; variable?: string }
  | { to: "legacy_only"; takes?: RouteInput }
);

/** A value that a route reads: one of the task's own, or one of an account's `features`. */
export type RouteInput =
  | { task: "charter" | "additional_dirs" | "key_command" }
  | { feature: string; shape: "any" | "string" | "object" | "strings" | "path" | "paths" };

/** All that a launch needs to know of one vendor. */
export interface LaunchRow {
  dialect: AcpDialect;
  launch: LaunchFacts | undefined;
  keys: KeyRules;
  /** The command that starts the row's pinned adapter, which is installed if need be. */
  pinnedAdapter(): Promise<string[]>;
}

/** Gives the row of a provider. An unknown provider gets one with no launch and the empty dialect. */
export type Rows = (provider: string) => LaunchRow;
