import type { LaunchFacts } from "../host/launch-facts.ts";

/** How each vendor's agent is started for a task, by row name. */
export const LAUNCHES: Readonly<Record<string, LaunchFacts>> = {};
