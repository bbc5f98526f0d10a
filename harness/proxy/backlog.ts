import type { Channel } from "./forward.ts";
import type { Recorder } from "./recorder.ts";

/** Well inside the 250 ms that a kill may cost. */
const SAVE_AFTER_MS = 80;
/** With this much waiting, the work is done at once, which holds back an agent that writes faster than we record. */
const MAX_WAITING_BYTES = 2 ** 20;
/**
 * Many hosts kill their agent the moment that a turn ends, so what may end one is saved before the host sees it.
 * Only turns that do no real work can use up this many such saves; each timed save gives one back.
 */
const PROMPT_SAVES = 8;
const ENDINGS = ['"stopReason"', '"error"'];
const ENDING_BYTES = 8192;

/**
 * Keeps the recorder off the path of a message: chunks are only noted as they pass, and recorded in batches.
 * Nothing that goes wrong in the recorder reaches the conversation.
 */
export class Backlog {
  readonly #sync: boolean;
  readonly #onFault: (error: unknown) => void;
  #recorder: Recorder | undefined;
  #waiting: [Channel, Buffer, number][] = [];
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;
  #failed = false;
  #promptSaves = PROMPT_SAVES;

  /** With `sync`, every chunk is saved at once. */
  constructor(sync: boolean, onFault: (error: unknown) => void) {
    this.#sync = sync;
    this.#onFault = onFault;
  }

  add(channel: Channel, chunk: Buffer): void {
    if (this.#failed) return;
    this.#waiting.push([channel, chunk, Date.now()]);
    this.#bytes += chunk.length;
    if (this.#sync || this.#endsTurn(channel, chunk)) this.#work((recorder) => recorder.save());
    else if (this.#bytes > MAX_WAITING_BYTES) this.#work(() => {});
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

  #endsTurn(channel: Channel, chunk: Buffer): boolean {
    if (channel !== "agent" || this.#promptSaves === 0) return false;
    const mayEnd = ENDINGS.some((word) => chunk.includes(word, -ENDING_BYTES));
    if (mayEnd) this.#promptSaves--;
    return mayEnd;
  }

  #save(): void {
    this.#timer = undefined;
    this.#promptSaves = Math.min(PROMPT_SAVES, this.#promptSaves + 1);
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
