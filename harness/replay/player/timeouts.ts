import type { PlannedStep } from "./planned-step.ts";

/** After this much quiet, a peer that waits for an answer gets those that the script has further on. */
export const OWED_MS = 250;

/** How long a live agent's last notifications are awaited before its input is closed. */
export const STRAGGLER_MS = 1000;

/** How long a live agent may be quiet before it is cancelled, although it has not said all that was recorded. */
export const BEFORE_CANCEL_MS = 10_000;

const PROGRAM_MS = 10_000;
const CANCEL_MS = 60_000;
const PERSON_MS = 15 * 60_000;

const SLOW_REPLIES = ["session/request_permission", "elicitation/create", "terminal/wait_for_exit"];

/**
 * How long a host may be quiet while `due` is awaited. It is `stuck` if it waits for us too. One that is not may be an
 * editor whose user has yet to type.
 */
export function timeoutFor(due: PlannedStep | undefined, stuck: boolean): number {
  if (due?.kind === "response") return SLOW_REPLIES.includes(due.method ?? "") ? PERSON_MS : PROGRAM_MS;
  if (!stuck) return Number.POSITIVE_INFINITY;
  return due?.kind === "request" || !due ? PROGRAM_MS : CANCEL_MS;
}
