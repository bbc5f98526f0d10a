import type { Clock } from "../live/deadline.ts";

/** Notices when nothing has happened for too long. It keeps one timer, however many frames go by. */
export class Silence {
  readonly #clock: Clock;
  #lastHeard = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  heard(): void {
    this.#lastHeard = this.#clock.now();
  }

  /** Calls `act` after `ms` of silence from now, unless it is `excused` then. Returns the function that calls it off. */
  watch(ms: number, act: () => void, excused: () => boolean = () => false): () => void {
    const check = (): void => {
      const left = excused() ? ms : this.#lastHeard + ms - this.#clock.now();
      if (left > 0) callOff = this.#clock.after(left, check);
      else act();
    };
    this.heard();
    let callOff = this.#clock.after(ms, check);
    return () => callOff();
  }
}
