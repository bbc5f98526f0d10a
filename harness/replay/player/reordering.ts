import { asObject } from "../../wire/json.ts";
import { type Cue, endsProcess, laneOf } from "./planned-step.ts";
import type { CueQueue } from "./step-queue.ts";

/** Within one session, it matters what comes before and after these. */
const ORDERED = /^session\/(?:prompt|cancel|close|delete|load|resume|new|fork)$/;

/** Whether the peer may send `later` although it has not yet sent `earlier`, which the script has first. */
export function mayCross(earlier: Cue, later: Cue): boolean {
  if (later.kind === "response") return true;
  if (later.step?.group !== undefined && later.step.group === earlier.step?.group) return true;
  if (!earlier.message || earlier.method === "initialize" || later.method === "initialize") return false;
  const inFlightTogether = earlier.beat === later.beat;
  const [one, other] = [laneOf(earlier), laneOf(later)];
  if (one === undefined || other === undefined) return inFlightTogether;
  return one !== other || (inFlightTogether && (earlier.kind === "response" || commute(earlier, later)));
}

function commute(one: Cue, other: Cue): boolean {
  const subject = ({ method, message }: Cue): string => `${method} ${asObject(message?.params).configId}`;
  return ![one, other].some(({ method }) => ORDERED.test(method ?? "")) && subject(one) !== subject(other);
}

/**
 * The steps to play out of turn for a peer that has gone quiet, and may be waiting for them: it takes its sessions in
 * another order than the script, or sends one by one the requests that were recorded in flight together.
 */
export function stepsOwed(cues: CueQueue, heard: ReadonlySet<string | undefined>): Cue[] {
  const owed: Cue[] = [];
  const blocked = new Set<string | undefined>([undefined]);
  let onlyRequests = true;
  cues.scan((cue) => {
    const lane = laneOf(cue);
    if (cue.awaited && cue.essential) {
      blocked.add(lane);
      onlyRequests &&= cue.kind === "request";
      if (lane === undefined && cue.kind !== "request") return true;
    } else if (!cue.awaited && (cue.kind !== "response" || cue.call?.liveId !== undefined)) {
      const standsAlone = cue.kind === "response" && cue.method !== "session/prompt" && onlyRequests;
      if (standsAlone || (heard.has(lane) && !blocked.has(lane))) owed.push(cue);
    }
    return endsProcess(cue);
  });
  return owed.slice(0, owed.findLastIndex((cue) => cue.essential) + 1);
}
