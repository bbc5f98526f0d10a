import type { Readable } from "node:stream";
import { LiveText } from "../redact/live-text.ts";
import type { Redactor, Scope } from "../redact/redactor.ts";
import { type Line, LineSplitter, OVERSIZE } from "../wire/lines.ts";

const TAIL_LENGTH = 8000;

/** Reads one stream of a plain command as lines, without any secret, however many chunks and lines that takes up. */
export class PlainOutput {
  /** The end of the output, redacted. */
  tail = "";
  /** The end of the output as it came. */
  rawTail = "";
  readonly #stream: Readable;
  readonly #splitter = new LineSplitter();
  readonly #live: LiveText;
  readonly #onLine: (text: string) => void;
  #openLine = "";

  constructor(stream: Readable, redactor: Redactor, scope: Scope, onLine: (text: string) => void) {
    this.#stream = stream.on("data", (chunk: Buffer) => this.#take(this.#splitter.push(chunk)));
    this.#live = new LiveText(redactor, scope);
    this.#onLine = onLine;
  }

  /** Stops reading, and gives out all that was held back. */
  end(): void {
    this.#stream.destroy();
    this.#take(this.#splitter.end());
    this.#show(this.#live.end());
    if (this.#openLine) this.#show("\n");
  }

  #take(lines: Line[]): void {
    const text = lines.map((line) => `${line === OVERSIZE ? "(a line past the size limit)" : line}\n`).join("");
    this.rawTail = (this.rawTail + text).slice(-TAIL_LENGTH);
    if (text) this.#show(this.#live.push(text));
  }

  #show(text: string): void {
    this.tail = (this.tail + text).slice(-TAIL_LENGTH);
    const lines = (this.#openLine + text).split("\n");
    this.#openLine = lines.pop() as string;
    for (const line of lines) this.#onLine(line);
  }
}
