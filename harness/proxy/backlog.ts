import type { Channel } from "./forward.ts";
import type { Recorder } from "./recorder.ts";

/** Well inside the 250 ms that a kill may cost. */
const SAVE_AFTER_MS = 80;
/** With this much waiting, the work is done at once, which holds back an agent that writes faster than we record. */
const MAX_WAITING_BYTES = 2 ** 20;

/**
 * Keeps the recorder off the path of a message: chunks are only noted as they pass, and recorded in batches.
 * Nothing that goes wrong in the recorder reaches the conversation.
 */
export class Backlog {
  readonly #onFault: (error: unknown) => void;
  #recorder: Recorder | undefined;
  #waiting: [Channel, Buffer, number][] = [];
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;
  #failed = false;

  constructor(onFault: (error: unknown) => void) {
    this.#onFault = onFault;
  }

  add(channel: Channel, chunk: Buffer): void {
    if (this.#failed) return;
    this.#waiting.push([channel, chunk, Date.now()]);
    this.#bytes += chunk.length;
    if (this.#bytes > MAX_WAITING_BYTES) this.#work(() => {});
    this.#timer ??= setTimeout(() => this.#save(), SAVE_AFTER_MS);
  }

  /** Hands over to the recorder, which is loaded while the agent starts. */
  async attach(open: () => Promise<Recorder>): Promise<void> {
    try {
      this.#recorder = await open();
      if (!this.#timer && this.#waiting.length > 0) this.#save();
    } catch (error) {
      this.fail(error);
    }
  }

  end(exitCode: number | undefined): void {
    clearTimeout(this.#timer);
    this.#work((recorder) => recorder.end(exitCode));
    this.#failed = true;
  }

  fail(error: unknown): void {
    if (!this.#failed) this.#onFault(error);
    this.#failed = true;
    this.#waiting = [];
  }

  #save(): void {
    this.#timer = undefined;
    this.#work((recorder) => recorder.save());
  }

  #work(then: (recorder: Recorder) => void): void {
    if (!this.#recorder || this.#failed) return;
    try {
      const waiting = this.#waiting;
      this.#waiting = [];
      this.#bytes = 0;
      for (const [channel, chunk, time] of waiting) this.#recorder.take(channel, chunk, time);
      then(this.#recorder);
    } catch (error) {
      this.fail(error);
    }
  }
}
