import { type Frame, keyOf } from "../../protocol/connection.ts";
import type { MatchLevel } from "../../recording/format.ts";
import type { Bindings } from "./bindings.ts";
import { type AnswerRule, differences, type FieldMismatch } from "./match.ts";
import { endsProcess, type PlannedStep } from "./planned-step.ts";
import { mayOvertake } from "./reordering.ts";
import type { StepQueue } from "./step-queue.ts";

/** The step that a message was taken for. With `found`, it does not fit, and that step came nearest. */
export interface MatchAttempt {
  planned: PlannedStep | undefined;
  found?: FieldMismatch[];
}

// A live agent that streams otherwise than the recording leaves its notifications unmet.
const MAX_SOFT = 256;
/** How many of the peer's messages one may overtake. */
const MAX_PASSED = 1000;

/** Decides which step of the script a live message is, and takes that step out. */
export class Expectations {
  readonly #queue: StepQueue;
  readonly #bindings: Bindings;
  readonly #rules: { match: MatchLevel; answers: AnswerRule };
  /** Optional exchanges that the script has passed, and that may still begin. */
  #optional: PlannedStep[][] = [];
  /** The notifications that the script has passed, and that a live agent has not sent yet. */
  soft: PlannedStep[] = [];

  constructor(queue: StepQueue, bindings: Bindings, rules: { match: MatchLevel; answers: AnswerRule }) {
    this.#queue = queue;
    this.#bindings = bindings;
    this.#rules = rules;
  }

  /** Goes past a step that the peer may leave out. */
  defer(planned: PlannedStep): void {
    const exchange = this.#queue.takeExchange(planned);
    if (!planned.soft) this.#optional.push(exchange);
    else if (this.soft.push(...exchange) > MAX_SOFT) this.soft.shift();
  }

  /** Forgets the steps that were passed. */
  clear(): void {
    this.#optional = [];
    this.soft = [];
  }

  /** Takes a live agent's notification for the first of its kind, whatever it says, and learns its ids. */
  takeSoft({ method, updateKind, message }: Frame): void {
    const at = this.soft.findIndex((planned) => planned.method === method && planned.updateKind === updateKind);
    const [planned] = at < 0 ? [] : this.soft.splice(at, 1);
    if (planned) differences(planned, message, this.#bindings, { ...this.#rules, match: "method" });
  }

  /** Tries the step that is due, then the optional ones, then those that may come early. */
  take(frame: Frame): MatchAttempt {
    const due = this.#queue.head;
    let nearest: MatchAttempt | undefined;
    const fits = (planned: PlannedStep): boolean => {
      if (!isSameSort(planned, frame)) return false;
      const trial = this.#bindings.trial();
      const found = differences(planned, frame.message, trial, this.#rules);
      if (found.length === 0) trial.keep();
      else nearest ??= { planned, found };
      return found.length === 0;
    };
    const planned = due && fits(due) ? this.#settle(due) : (this.#takeOptional(fits) ?? this.#takeEarly(fits));
    return planned ? { planned } : (nearest ?? { planned: due, found: [] });
  }

  #takeOptional(fits: (planned: PlannedStep) => boolean): PlannedStep | undefined {
    const exchange = this.#optional.find(([opening]) => fits(opening as PlannedStep));
    const [opening, ...rest] = exchange ?? [];
    if (!opening?.step?.repeat) this.#optional = this.#optional.filter((other) => other !== exchange);
    this.#queue.putFirst(rest);
    return opening;
  }

  #takeEarly(fits: (planned: PlannedStep) => boolean): PlannedStep | undefined {
    const passed: PlannedStep[] = [];
    let early: PlannedStep | undefined;
    this.#queue.scan((planned) => {
      if (!planned.awaited || planned.soft || endsProcess(planned)) return endsProcess(planned);
      if (planned !== this.#queue.head && passed.every((earlier) => mayOvertake(earlier, planned)) && fits(planned))
        early = planned;
      if (planned.essential) passed.push(planned);
      return early !== undefined || passed.length > MAX_PASSED;
    });
    if (!early) return undefined;
    if (early.essential && early.step?.group === undefined) return this.#settle(early);
    const exchange = this.#queue.takeExchange(early);
    if (early.step?.repeat) this.#optional.push(exchange);
    this.#queue.putFirst(exchange.slice(1));
    return early;
  }

  /** A required step ends the time of the optional ones before it. */
  #settle(planned: PlannedStep): PlannedStep {
    planned.done = true;
    this.#optional = this.#optional.filter(([opening]) => {
      const { index, step } = opening as PlannedStep;
      return index > planned.index || step?.repeat || (step?.group !== undefined && step.group === planned.step?.group);
    });
    return planned;
  }
}

function isSameSort(planned: PlannedStep, { kind, method, updateKind, message }: Frame): boolean {
  if (!planned.awaited || planned.kind !== kind) return false;
  if (kind !== "response") return planned.method === method && planned.updateKind === updateKind;
  const id = planned.call ? planned.call.liveId : (planned.message?.id ?? null);
  return id !== undefined && keyOf(id) === keyOf(message.id);
}
