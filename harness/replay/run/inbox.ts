import type { Readable } from "node:stream";
import { type Line, LineSplitter } from "../../wire/lines.ts";

// Enough that a peer which writes before it reads is not locked up, and no more.
const MAX_UNREAD_BYTES = 16 * 2 ** 20;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The peer's lines, until they are wanted. */
export class Inbox {
  /** Nothing more will arrive, though lines may be left. */
  closed = false;
  readonly #input: Readable;
  readonly #splitter = new LineSplitter();
  readonly #chunks: Buffer[] = [];
  #lines: Line[] = [];
  #bytes = 0;
  #wake: (() => void) | undefined;

  constructor(input: Readable) {
    this.#input = input;
    const close = (): void => {
      this.closed = true;
      this.#wake?.();
    };
    input.on("end", close).on("close", close).on("error", close);
    input.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#bytes += chunk.length;
      if (this.#bytes > MAX_UNREAD_BYTES) input.pause();
      this.#wake?.();
    });
  }

  /** The next whole line, if one has arrived. */
  take(): Line | undefined {
    while (this.#lines.length === 0) {
      const chunk = this.#chunks.shift();
      if (!chunk) return this.closed ? this.#splitter.end()[0] : undefined;
      this.#bytes -= chunk.length;
      if (this.#bytes <= MAX_UNREAD_BYTES) this.#input.resume();
      this.#lines = this.#splitter.push(chunk).reverse();
    }
    return this.#lines.pop();
  }

  /** Waits for bytes or for the end. Says whether either came within `ms`. */
  stir(ms: number): Promise<boolean> {
    return new Promise((resolve) => {
      // After a stall of this process, input that is already waiting must be read before the time counts as up.
      const timer = setTimeout(() => setImmediate(resolve, false), Math.min(ms, MAX_TIMER_MS));
      this.#wake = () => {
        clearTimeout(timer);
        resolve(true);
      };
    });
  }
}
