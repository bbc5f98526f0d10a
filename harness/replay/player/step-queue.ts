import { type Cue, endsProcess } from "./planned-step.ts";
import type { CueReader } from "./step-planner.ts";

/** How much of a script is held, and searched for a message that comes early. A script this long is checked whole. */
const WINDOW_CHARACTERS = 32 * 2 ** 20;

/** The steps that are left to play. They are read as they are needed, so memory does not grow with the script. */
export class CueQueue {
  readonly #source: CueReader;
  #first: Cue | undefined;
  #last: Cue | undefined;

  /** Reads a window ahead, so that a fault in it is thrown before anything is played. */
  constructor(source: CueReader) {
    this.#source = source;
    this.scan(() => false);
  }

  /** The first step that is not done. */
  get head(): Cue | undefined {
    let cue = this.#first ?? this.#read();
    while (cue?.done) {
      const { next } = cue;
      // A dead step that still pointed on would keep every later one from being collected young.
      cue.next = undefined;
      if (!next) this.#last = undefined;
      this.#first = next;
      cue = next ?? this.#read();
    }
    return cue;
  }

  /** Visits the steps that are not done, until `stop` says so or `room` is used up. Says whether the script ended. */
  scan(stop: (cue: Cue) => boolean, room: number = WINDOW_CHARACTERS): boolean {
    let left = room;
    for (let cue = this.head; cue; cue = cue.next ?? this.#read()) {
      if (cue.done) continue;
      if (stop(cue) || left < 0) return false;
      left -= cue.size;
    }
    return true;
  }

  /** Takes out an awaited step with what it brings about: all up to its response, and optional steps after that. */
  takeExchange(opening: Cue): Cue[] {
    let taken = [opening];
    let open = opening.kind === "request" && !opening.soft;
    let crossed = false;
    for (let cue = opening.next ?? this.#read(); cue && !opening.soft; cue = cue.next ?? this.#read()) {
      if (cue.done) continue;
      const opens = cue.awaited && (cue.kind === "request" || (!open && cue.kind === "notification"));
      if (endsProcess(cue) || (!open && (opens || !(cue.step?.optional || cue.step?.repeat)))) break;
      // Among interleaved exchanges, only the response is known to belong to this one.
      if (opens) [crossed, taken] = [true, [opening]];
      const answers = cue.kind === "response" && cue.call === opening.call;
      if (answers || !crossed) taken.push(cue);
      open &&= !answers;
    }
    for (const cue of taken) cue.done = true;
    return taken.map((cue) => ({ ...cue, next: undefined }));
  }

  /** Puts steps before all others. Each of them has become due. */
  putFirst(cues: Cue[]): void {
    for (const cue of cues.toReversed()) {
      const next = this.head;
      this.#first = { ...cue, essential: cue.essential || (cue.awaited && !cue.soft), done: false, next };
      if (!next) this.#last = this.#first;
    }
  }

  /** Moves the first step that `wanted` accepts before all others. */
  hoist(wanted: (cue: Cue) => boolean): void {
    this.scan((cue) => {
      if (!wanted(cue)) return false;
      cue.done = true;
      this.putFirst([cue]);
      return true;
    });
  }

  /** Starts a new process where an earlier one stood, less what that one was stopped from sending. */
  resumeAt(index: number): void {
    let start = index;
    let isFresh = true;
    for (let cue = this.head; cue && cue.index < index; cue = this.head) {
      cue.done = true;
      isFresh = endsProcess(cue);
    }
    this.scan((cue) => {
      const restarts = cue.awaited && endsProcess(cue);
      isFresh ||= cue.awaited;
      if (restarts || !isFresh) start = cue.index + 1;
      return restarts || (cue.awaited && cue.essential);
    });
    for (let cue = this.head; cue && cue.index < start; cue = this.head) cue.done = true;
  }

  #read(): Cue | undefined {
    const value = this.#source.read();
    if (!value) return undefined;
    if (this.#last) this.#last.next = value;
    else this.#first = value;
    this.#last = value;
    return value;
  }
}
