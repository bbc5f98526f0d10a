/** The host's source of time. Tests inject one, so that ten minutes pass at once. */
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
    const timer = setTimeout(act, Math.min(ms, LONGEST_DELAY_MS));
    return () => clearTimeout(timer);
  },
};

/** Waits for `promise`, but no longer than `ms`. */
export async function atMost<Value>(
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

/** Settles when `signal` aborts. */
export function aborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    else signal.addEventListener("abort", () => resolve(undefined), { once: true });
  });
}
