import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";

/** Whether `awaited` came within a part of our `timeoutMs`. It serves where going on without it is no failure. */
export function settlesWithin(awaited: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  const came = awaited.then(
    () => true,
    () => false,
  );
  // Timers run before input is read, so after a stall of our own it may already be in a pipe.
  const late = delay(timeoutMs / 2, undefined, { ref: false }).then(() => nextTurn(false));
  return Promise.race([came, late]);
}
