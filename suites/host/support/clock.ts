/** A clock that moves only when it is told to. */
export class TestClock {
  time = Date.parse("2027-01-02T17:30:00Z");
  /** A timer of this length runs at once. Tests set it to the back-off that the host has just announced. */
  skip: number | undefined;
  #timers = new Set<{ at: number; act: () => void }>();

  now() {
    return this.time;
  }

  after(ms, act) {
    const timer = { at: this.time + ms, act };
    this.#timers.add(timer);
    if (ms === this.skip) setImmediate(() => this.advance(ms));
    this.skip = undefined;
    return () => this.#timers.delete(timer);
  }

  advance(ms) {
    const until = this.time + ms;
    for (;;) {
      const [next] = [...this.#timers].filter(({ at }) => at <= until).sort((one, other) => one.at - other.at);
      if (!next) break;
      this.#timers.delete(next);
      this.time = next.at;
      next.act();
    }
    this.time = until;
  }
}
