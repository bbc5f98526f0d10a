import { asObject } from "../../wire/json.ts";
import { endsProcess, inOneGroup, type PlannedStep, sessionOf } from "./planned-step.ts";
import type { PlayState } from "./play-state.ts";

// Matching out of order
//
// A script is one list, but a host that works on several things at once sends them in another order on each run. So
// the player holds its peer only to the order that has a cause. A message may come ahead of its step if it may overtake
// every required step of the peer that is still before it. A response always may, since its id says what it answers.
// So may a message of another session. Within a session, only requests that were in flight together may change places,
// and never with a prompt, a cancel or the like, whose place decides what they apply to.
//
// Take this script, played as the agent, with sessions A and B open:
//
//   1  host   prompt in A
//   2  agent  ends that turn
//   3  host   prompt in B
//   4  agent  ends that turn
//
// The live host prompts B first. That does not fit step 1, but step 3 is of another session, so `mayOvertake` allows it
// and step 3 is taken out. Step 1 is still due, and the player goes on waiting. If the host now prompts A, steps 2 and 4
// are played, in the script's order.
//
// The host may instead wait for B's answer before it prompts A, and then each side would wait for the other. So after a
// short quiet the player asks `stepsOwed` what it can play without the missing steps. Step 2 needs step 1, but step 4
// needs nothing more, and is played out of turn.
//
// Had both prompts been in A, the second could not have come first: that is a mismatch at step 1.

/** Within one session, it matters what comes before and after these. */
const ORDERED = /^session\/(?:prompt|cancel|close|delete|load|resume|new|fork)$/;

/** Whether the peer may send `later` although it has not yet sent `earlier`, which the script has first. */
export function mayOvertake(earlier: PlannedStep, later: PlannedStep): boolean {
  if (later.kind === "response") return true;
  if (inOneGroup(earlier, later)) return true;
  if (!earlier.message || earlier.method === "initialize" || later.method === "initialize") return false;
  const inFlightTogether = earlier.round === later.round;
  const [one, other] = [sessionOf(earlier), sessionOf(later)];
  if (one === undefined || other === undefined) return inFlightTogether;
  return one !== other || (inFlightTogether && (earlier.kind === "response" || commute(earlier, later)));
}

function commute(one: PlannedStep, other: PlannedStep): boolean {
  const subject = ({ method, message }: PlannedStep): string => `${method} ${asObject(message?.params).configId}`;
  return ![one, other].some(({ method }) => ORDERED.test(method ?? "")) && subject(one) !== subject(other);
}

/**
 * The steps to play out of turn for a peer that has gone quiet, and may be waiting for them: it takes its sessions in
 * another order than the script, or sends one by one the requests that were recorded in flight together.
 */
export function stepsOwed(state: PlayState, heard: ReadonlySet<string | undefined>): PlannedStep[] {
  const owed: PlannedStep[] = [];
  const blocked = new Set<string | undefined>([undefined]);
  let onlyRequests = true;
  state.scan((step) => {
    const session = sessionOf(step);
    if (step.awaited && step.essential) {
      blocked.add(session);
      onlyRequests &&= step.kind === "request";
      if (session === undefined && step.kind !== "request") return true;
    } else if (!step.awaited && (step.kind !== "response" || state.liveIdOf(step.call) !== undefined)) {
      const standsAlone = step.kind === "response" && step.method !== "session/prompt" && onlyRequests;
      if (standsAlone || (heard.has(session) && !blocked.has(session))) owed.push(step);
    }
    return endsProcess(step);
  });
  return owed.slice(0, owed.findLastIndex((step) => step.essential) + 1);
}
