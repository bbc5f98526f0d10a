import type { Racer, Slot } from "./slot.ts";

/** A racing frame can move back over this much of a recording, and no further, so that memory stays flat. */
const REACH = 2 * 2 ** 20;

/** The end of a recording that may still change: everything from the oldest slot that is open. */
export class Window {
  readonly #lineOf: (racer: Racer) => string;
  readonly #write: (text: string) => void;
  /** Each slot, with the lines between it and the next. */
  #parts: { slot: Slot; text: string }[] = [];
  #first = 0;
  #size = 0;

  constructor(lineOf: (racer: Racer) => string, write: (text: string) => void) {
    this.#lineOf = lineOf;
    this.#write = write;
  }

  addSlot(slot: Slot): void {
    this.#parts.push({ slot, text: "" });
    if (slot.isFull) this.close();
  }

  addLine(line: string): void {
    const last = this.#parts.at(-1);
    if (!last) {
      this.#write(line);
      return;
    }
    last.text += line;
    this.#size += line.length;
    while (this.#size > REACH) this.#closeOldest();
  }

  /** Writes everything. */
  close(): void {
    while (this.#parts.length > 0) this.#closeOldest();
  }

  preview(lineOf: (racer: Racer) => string): string {
    let text = "";
    for (const part of this.#parts.slice(this.#first))
      text += (part.slot.isEmpty ? "" : part.slot.render(lineOf)) + part.text;
    return text;
  }

  #closeOldest(): void {
    const { slot, text } = this.#parts[this.#first++] as { slot: Slot; text: string };
    slot.closed = true;
    this.#size -= text.length;
    this.#write(slot.isEmpty ? text : slot.spill().render(this.#lineOf) + text);
    if (this.#first * 2 >= this.#parts.length) {
      this.#parts = this.#parts.slice(this.#first);
      this.#first = 0;
    }
  }
}
