import { endsProcess, type PlannedStep } from "./planned-step.ts";
import type { StepPlanner } from "./step-planner.ts";

/** How much of a script is held, and searched for a message that comes early. A script this long is checked whole. */
const WINDOW_CHARACTERS = 32 * 2 ** 20;

/** The steps that are left to play. They are read as they are needed, so memory does not grow with the script. */
export class StepQueue {
  readonly #source: StepPlanner;
  #first: PlannedStep | undefined;
  #last: PlannedStep | undefined;

  /** Reads a window ahead, so that a fault in it is thrown before anything is played. */
  constructor(source: StepPlanner) {
    this.#source = source;
    this.scan(() => false);
  }

  /** The first step that is not done. */
  get head(): PlannedStep | undefined {
    let planned = this.#first ?? this.#read();
    while (planned?.done) {
      const { next } = planned;
      // A dead step that still pointed on would keep every later one from being collected young.
      planned.next = undefined;
      if (!next) this.#last = undefined;
      this.#first = next;
      planned = next ?? this.#read();
    }
    return planned;
  }

  /** Visits the steps that are not done, until `stop` says so or `room` is used up. Says whether the script ended. */
  scan(stop: (planned: PlannedStep) => boolean, room: number = WINDOW_CHARACTERS): boolean {
    let left = room;
    for (let planned = this.head; planned; planned = planned.next ?? this.#read()) {
      if (planned.done) continue;
      if (stop(planned) || left < 0) return false;
      left -= planned.size;
    }
    return true;
  }

  /** Takes out an awaited step with what it brings about: all up to its response, and optional steps after that. */
  takeExchange(opening: PlannedStep): PlannedStep[] {
    let taken = [opening];
    let open = opening.kind === "request" && !opening.soft;
    let crossed = false;
    for (let planned = opening.next ?? this.#read(); planned && !opening.soft; planned = planned.next ?? this.#read()) {
      if (planned.done) continue;
      const opens = planned.awaited && (planned.kind === "request" || (!open && planned.kind === "notification"));
      if (endsProcess(planned) || (!open && (opens || !(planned.step?.optional || planned.step?.repeat)))) break;
      // Among interleaved exchanges, only the response is known to belong to this one.
      if (opens) [crossed, taken] = [true, [opening]];
      const answers = planned.kind === "response" && planned.call === opening.call;
      if (answers || !crossed) taken.push(planned);
      open &&= !answers;
    }
    for (const planned of taken) planned.done = true;
    return taken.map((planned) => ({ ...planned, next: undefined }));
  }

  /** Puts steps before all others. Each of them has become due. */
  putFirst(queue: PlannedStep[]): void {
    for (const planned of queue.toReversed()) {
      const next = this.head;
      this.#first = {
        ...planned,
        essential: planned.essential || (planned.awaited && !planned.soft),
        done: false,
        next,
      };
      if (!next) this.#last = this.#first;
    }
  }

  /** Moves the first step that `wanted` accepts before all others. */
  hoist(wanted: (planned: PlannedStep) => boolean): void {
    this.scan((planned) => {
      if (!wanted(planned)) return false;
      planned.done = true;
      this.putFirst([planned]);
      return true;
    });
  }

  /** Starts a new process where an earlier one stood, less what that one was stopped from sending. */
  resumeAt(index: number): void {
    let start = index;
    let isFresh = true;
    for (let planned = this.head; planned && planned.index < index; planned = this.head) {
      planned.done = true;
      isFresh = endsProcess(planned);
    }
    this.scan((planned) => {
      const restarts = planned.awaited && endsProcess(planned);
      isFresh ||= planned.awaited;
      if (restarts || !isFresh) start = planned.index + 1;
      return restarts || (planned.awaited && planned.essential);
    });
    for (let planned = this.head; planned && planned.index < start; planned = this.head) planned.done = true;
  }

  #read(): PlannedStep | undefined {
    const value = this.#source.read();
    if (!value) return undefined;
    if (this.#last) this.#last.next = value;
    else this.#first = value;
    this.#last = value;
    return value;
  }
}
