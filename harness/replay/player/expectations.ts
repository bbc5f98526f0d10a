import { type Frame, keyOf } from "../../protocol/connection.ts";
import type { MatchLevel } from "../../recording/format.ts";
import type { Bindings } from "./bindings.ts";
import { type AnswerRule, type Difference, differences } from "./match.ts";
import { type Cue, endsProcess } from "./planned-step.ts";
import { mayCross } from "./reordering.ts";
import type { CueQueue } from "./step-queue.ts";

/** The step that a message was taken for. With `found`, it does not fit, and that step came nearest. */
export interface Attempt {
  cue: Cue | undefined;
  found?: Difference[];
}

// A live agent that streams otherwise than the recording leaves its notifications unmet.
const MAX_SOFT = 256;
/** How many of the peer's messages one may overtake. */
const MAX_PASSED = 1000;

/** Decides which step of the script a live message is, and takes that step out. */
export class Expectations {
  readonly #cues: CueQueue;
  readonly #bindings: Bindings;
  readonly #rules: { match: MatchLevel; answers: AnswerRule };
  /** Optional exchanges that the script has passed, and that may still begin. */
  #optional: Cue[][] = [];
  /** The notifications that the script has passed, and that a live agent has not sent yet. */
  soft: Cue[] = [];

  constructor(cues: CueQueue, bindings: Bindings, rules: { match: MatchLevel; answers: AnswerRule }) {
    this.#cues = cues;
    this.#bindings = bindings;
    this.#rules = rules;
  }

  /** Goes past a step that the peer may leave out. */
  defer(cue: Cue): void {
    const exchange = this.#cues.takeExchange(cue);
    if (!cue.soft) this.#optional.push(exchange);
    else if (this.soft.push(...exchange) > MAX_SOFT) this.soft.shift();
  }

  /** Forgets the steps that were passed. */
  clear(): void {
    this.#optional = [];
    this.soft = [];
  }

  /** Takes a live agent's notification for the first of its kind, whatever it says, and learns its ids. */
  takeSoft({ method, updateKind, message }: Frame): void {
    const at = this.soft.findIndex((cue) => cue.method === method && cue.updateKind === updateKind);
    const [cue] = at < 0 ? [] : this.soft.splice(at, 1);
    if (cue) differences(cue, message, this.#bindings, { ...this.#rules, match: "method" });
  }

  /** Tries the step that is due, then the optional ones, then those that may come early. */
  take(frame: Frame): Attempt {
    const due = this.#cues.head;
    let nearest: Attempt | undefined;
    const fits = (cue: Cue): boolean => {
      if (!isSameSort(cue, frame)) return false;
      const trial = this.#bindings.trial();
      const found = differences(cue, frame.message, trial, this.#rules);
      if (found.length === 0) trial.keep();
      else nearest ??= { cue, found };
      return found.length === 0;
    };
    const cue = due && fits(due) ? this.#settle(due) : (this.#takeOptional(fits) ?? this.#takeEarly(fits));
    return cue ? { cue } : (nearest ?? { cue: due, found: [] });
  }

  #takeOptional(fits: (cue: Cue) => boolean): Cue | undefined {
    const exchange = this.#optional.find(([opening]) => fits(opening as Cue));
    const [opening, ...rest] = exchange ?? [];
    if (!opening?.step?.repeat) this.#optional = this.#optional.filter((other) => other !== exchange);
    this.#cues.putFirst(rest);
    return opening;
  }

  #takeEarly(fits: (cue: Cue) => boolean): Cue | undefined {
    const passed: Cue[] = [];
    let early: Cue | undefined;
    this.#cues.scan((cue) => {
      if (!cue.awaited || cue.soft || endsProcess(cue)) return endsProcess(cue);
      if (cue !== this.#cues.head && passed.every((earlier) => mayCross(earlier, cue)) && fits(cue)) early = cue;
      if (cue.essential) passed.push(cue);
      return early !== undefined || passed.length > MAX_PASSED;
    });
    if (!early) return undefined;
    if (early.essential && early.step?.group === undefined) return this.#settle(early);
    const exchange = this.#cues.takeExchange(early);
    if (early.step?.repeat) this.#optional.push(exchange);
    this.#cues.putFirst(exchange.slice(1));
    return early;
  }

  /** A required step ends the time of the optional ones before it. */
  #settle(cue: Cue): Cue {
    cue.done = true;
    this.#optional = this.#optional.filter(([opening]) => {
      const { index, step } = opening as Cue;
      return index > cue.index || step?.repeat || (step?.group !== undefined && step.group === cue.step?.group);
    });
    return cue;
  }
}

function isSameSort(cue: Cue, { kind, method, updateKind, message }: Frame): boolean {
  if (!cue.awaited || cue.kind !== kind) return false;
  if (kind !== "response") return cue.method === method && cue.updateKind === updateKind;
  const id = cue.call ? cue.call.liveId : (cue.message?.id ?? null);
  return id !== undefined && keyOf(id) === keyOf(message.id);
}
