import type { LaunchFacts } from "../dispatch/launch-facts.ts";
import { claudeLaunch } from "./claude/launch.ts";
import { codexLaunch } from "./codex/launch.ts";
import { deepseekLaunch } from "./deepseek/launch.ts";

/** How each vendor's agent is started for a task. A vendor needs a way to take its key from a command to be here. */
export const LAUNCHES: ReadonlyMap<string, LaunchFacts> = new Map([
  ["claude", claudeLaunch],
  ["deepseek", deepseekLaunch],
  ["codex", codexLaunch],
]);
