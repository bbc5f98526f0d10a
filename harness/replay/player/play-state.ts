import { asObject, type Json } from "../../wire/json.ts";
import type { Message } from "../../wire/message.ts";
import { endsProcess, isOptional, type PlannedStep, type ScriptedCall } from "./planned-step.ts";
import type { StepPlanner } from "./step-planner.ts";

/** How much of a script is held, and searched for a message that comes early. A script this long is checked whole. */
const WINDOW_CHARACTERS = 32 * 2 ** 20;

interface ListNode {
  readonly step: PlannedStep;
  next: ListNode | undefined;
}

/**
 * How far a run has come: the steps that are left, in order, and the ids that requests have on the wire. A step is done
 * once it is taken out. Steps are read as they are needed, so memory does not grow with the script.
 */
export class PlayState {
  readonly #planner: StepPlanner;
  readonly #liveIds = new WeakMap<ScriptedCall, Json | undefined>();
  #first: ListNode | undefined;
  #last: ListNode | undefined;

  /** Reads a window ahead, so that a fault in it is thrown before anything is played. */
  constructor(planner: StepPlanner) {
    this.#planner = planner;
    this.scan(() => false);
  }

  /** The first step that is left. */
  get due(): PlannedStep | undefined {
    return (this.#first ?? this.#read())?.step;
  }

  /** Visits the steps that are left, until `stop` says so or `room` is used up. Says whether the script ended. */
  scan(stop: (step: PlannedStep) => boolean, room: number = WINDOW_CHARACTERS): boolean {
    let left = room;
    for (let node = this.#first ?? this.#read(); node; node = node.next ?? this.#read()) {
      if (stop(node.step) || left < 0) return false;
      left -= node.step.run?.size ?? node.step.text.length;
    }
    return true;
  }

  /** Takes out steps that are left, given in their order. It walks no further than the search that found them. */
  take(steps: PlannedStep[]): void {
    let previous: ListNode | undefined;
    let taken = 0;
    for (let node = this.#first; node && taken < steps.length; ) {
      const { next } = node;
      if (node.step === steps[taken]) {
        taken++;
        this.#join(previous, next);
        // A dead node that still pointed on would keep every later one from being collected young.
        node.next = undefined;
      } else previous = node;
      node = next;
    }
  }

  /** Takes out an awaited step with what it brings about: all up to its response, and optional steps after that. */
  takeExchange(opening: PlannedStep): PlannedStep[] {
    let taken = [opening];
    let isOpen = opening.kind === "request";
    let isInterleaved = false;
    let isPast = false;
    const endsAt = (step: PlannedStep): boolean => {
      if (!isPast) {
        isPast = step === opening;
        return false;
      }
      const opensAnother = step.awaited && (step.kind === "request" || (!isOpen && step.kind === "notification"));
      if (endsProcess(step) || (!isOpen && (opensAnother || !isOptional(step)))) return true;
      // Among interleaved exchanges, only the response is known to belong to this one.
      if (opensAnother) [isInterleaved, taken] = [true, [opening]];
      const answers = step.kind === "response" && step.call === opening.call;
      if (answers || !isInterleaved) taken.push(step);
      isOpen &&= !answers;
      return false;
    };
    if (!opening.soft) this.scan(endsAt, Number.POSITIVE_INFINITY);
    this.take(taken);
    return taken;
  }

  /** Puts steps that were taken out before all others. They have become due, so the peer must now do its own. */
  putFirst(steps: PlannedStep[]): void {
    for (const step of steps.toReversed()) {
      const essential = step.essential || (step.awaited && !step.soft);
      this.#insert({ ...step, essential }, undefined, this.#first);
    }
  }

  /** Moves steps that are left before all others. */
  hoist(steps: PlannedStep[]): void {
    this.take(steps);
    this.putFirst(steps);
  }

  /** Starts a new process where an earlier one stood, less what that one was stopped from sending. */
  resumeAt(index: number): void {
    let start = index;
    const lastPlayed = this.#takeBefore(index);
    let isFresh = !lastPlayed || endsProcess(lastPlayed);
    this.scan((step) => {
      const restarts = step.awaited && endsProcess(step);
      isFresh ||= step.awaited;
      if (restarts || !isFresh) start = step.index + 1;
      return restarts || (step.awaited && step.essential);
    });
    this.#takeBefore(start);
  }

  /** Notes the message that crossed the wire for a step. */
  noteCrossed({ kind, call }: PlannedStep, { id }: Message): void {
    if (kind === "request" && call) this.#liveIds.set(call, id);
  }

  /** A request's id on the wire, once it has crossed. */
  liveIdOf(call: ScriptedCall | undefined): Json | undefined {
    return call && this.#liveIds.get(call);
  }

  /** A step's message with the `jsonrpc` that a script leaves out, and the live id of the request that it names. */
  wireForm({ namedCall }: PlannedStep, written: Message): Message {
    const message: Message = { jsonrpc: "2.0", ...written };
    if (message.jsonrpc === null) delete message.jsonrpc;
    const requestId = this.liveIdOf(namedCall);
    if (requestId !== undefined) message.params = { ...asObject(message.params), requestId };
    return message;
  }

  /** Gives the last step that it takes. */
  #takeBefore(index: number): PlannedStep | undefined {
    let last: PlannedStep | undefined;
    for (let step = this.due; step && step.index < index; step = this.due) {
      this.take([step]);
      last = step;
    }
    return last;
  }

  #read(): ListNode | undefined {
    const step = this.#planner.read();
    return step && this.#insert(step, this.#last, undefined);
  }

  #insert(step: PlannedStep, previous: ListNode | undefined, next: ListNode | undefined): ListNode {
    const node = { step, next };
    this.#join(previous, node);
    this.#join(node, next);
    return node;
  }

  #join(previous: ListNode | undefined, next: ListNode | undefined): void {
    if (previous) previous.next = next;
    else this.#first = next;
    if (!next) this.#last = previous;
  }
}
