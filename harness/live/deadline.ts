import { once } from "node:events";

/** A source of time. Tests inject one, so that ten minutes pass at once. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls `act` once, `ms` from now. Returns the function that calls it off. */
  after(ms: number, act: () => void): () => void;
}

// A longer delay overflows, and `setTimeout` then fires at once.
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, act) {
    // Timers run before input is read, so after a stall of our own the awaited thing may already be in a pipe.
    // The time counts as up only once that has been read.
    let afterInput: NodeJS.Immediate | undefined;
    const timeUp = (): void => {
      afterInput = setImmediate(act);
    };
    const timer = setTimeout(timeUp, Math.min(ms, LONGEST_DELAY_MS));
    return () => {
      clearTimeout(timer);
      clearImmediate(afterInput);
    };
  },
};

/** For lengths of time, which setting the date must not change. */
const steadyClock: Clock = { ...systemClock, now: () => performance.timeOrigin + performance.now() };

/** Waits for `promise`, but no longer than `ms`. Gives `undefined` if the time is up first. */
export function within<Value>(
  ms: number,
  promise: Promise<Value>,
  clock: Clock = systemClock,
): Promise<Value | undefined> {
  let callOff = (): void => {};
  const timeUp = new Promise<undefined>((resolve) => {
    callOff = clock.after(ms, () => resolve(undefined));
  });
  return Promise.race([promise, timeUp]).finally(callOff);
}

/** Waits for something that sends no event, by looking every `everyMs`. Says whether it held within `ms`. */
export async function holdsWithin(ms: number, holds: () => boolean, everyMs = 50): Promise<boolean> {
  const until = performance.now() + ms;
  while (!holds()) {
    if (performance.now() >= until) return false;
    await new Promise<void>((resolve) => systemClock.after(everyMs, resolve));
  }
  return true;
}

/** Calls `act` when `ms` pass without a restart. It keeps one timer, however many frames restart it. */
export class Deadline {
  readonly #clock: Clock;
  #since: number;
  #callOff: () => void;

  /** If the silence is `excused` when the time is up, it gets another `ms`. */
  constructor(ms: number, act: () => void, clock: Clock = steadyClock, excused: () => boolean = () => false) {
    const check = (): void => {
      const left = excused() ? ms : this.#since + ms - clock.now();
      if (left > 0) this.#callOff = clock.after(left, check);
      else act();
    };
    this.#clock = clock;
    this.#since = clock.now();
    this.#callOff = clock.after(ms, check);
  }

  /** Counts from now. A deadline that has passed or was called off stays so. */
  restart(): void {
    this.#since = this.#clock.now();
  }

  callOff(): void {
    this.#callOff();
  }
}

/** Settles when `signal` aborts. */
export async function aborted(signal: AbortSignal): Promise<undefined> {
  if (!signal.aborted) await once(signal, "abort");
}
