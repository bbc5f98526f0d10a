import type { Frame } from "../protocol/connection.ts";

/** The kinds of notification that real agents send at no fixed moment, in the order that a recording gives them. */
export const RACING_KINDS = ["auth", "commands", "config", "mode", "title", "usage", "status"] as const;

export type RacingKind = (typeof RACING_KINDS)[number];

const BY_UPDATE: ReadonlyMap<string | undefined, RacingKind> = new Map([
  ["available_commands_update", "commands"],
  ["config_option_update", "config"],
  ["current_mode_update", "mode"],
  ["usage_update", "usage"],
]);

/** The kind of a frame whose place changes from run to run, or nothing if its place has meaning. */
export function racingKindOf({ from, kind, method, update, updateKind }: Frame): RacingKind | undefined {
  if (from !== "agent" || kind !== "notification") return undefined;
  // Session info that holds only `_meta` reports the turn's own progress or failure, and stays where it is.
  if (updateKind === "session_info_update")
    return update && ("title" in update || "updatedAt" in update) ? "title" : undefined;
  if (update) return BY_UPDATE.get(updateKind);
  if (!method?.endsWith("/status_update")) return undefined;
  return method.endsWith("auth/status_update") ? "auth" : "status";
}

/** Whether a kind reports a mode or an option, by which a host decides what it does. */
export function isSetting(kind: string): boolean {
  return kind === "mode" || kind === "config";
}

export function setsOption(method: string | undefined): boolean {
  return method === "session/set_mode" || method === "session/set_config_option" || method === "session/set_model";
}
