import { asObject } from "../../wire/json.ts";
import { endsProcess, laneOf, type PlannedStep } from "./planned-step.ts";
import type { StepQueue } from "./step-queue.ts";

/** Within one session, it matters what comes before and after these. */
const ORDERED = /^session\/(?:prompt|cancel|close|delete|load|resume|new|fork)$/;

/** Whether the peer may send `later` although it has not yet sent `earlier`, which the script has first. */
export function mayOvertake(earlier: PlannedStep, later: PlannedStep): boolean {
  if (later.kind === "response") return true;
  if (later.step?.group !== undefined && later.step.group === earlier.step?.group) return true;
  if (!earlier.message || earlier.method === "initialize" || later.method === "initialize") return false;
  const inFlightTogether = earlier.beat === later.beat;
  const [one, other] = [laneOf(earlier), laneOf(later)];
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
export function stepsOwed(queue: StepQueue, heard: ReadonlySet<string | undefined>): PlannedStep[] {
  const owed: PlannedStep[] = [];
  const blocked = new Set<string | undefined>([undefined]);
  let onlyRequests = true;
  queue.scan((planned) => {
    const lane = laneOf(planned);
    if (planned.awaited && planned.essential) {
      blocked.add(lane);
      onlyRequests &&= planned.kind === "request";
      if (lane === undefined && planned.kind !== "request") return true;
    } else if (!planned.awaited && (planned.kind !== "response" || planned.call?.liveId !== undefined)) {
      const standsAlone = planned.kind === "response" && planned.method !== "session/prompt" && onlyRequests;
      if (standsAlone || (heard.has(lane) && !blocked.has(lane))) owed.push(planned);
    }
    return endsProcess(planned);
  });
  return owed.slice(0, owed.findLastIndex((planned) => planned.essential) + 1);
}
