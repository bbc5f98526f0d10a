import type { Racer, Slot } from "./slot.ts";

/** A racing frame can move back over this much of a recording, and no further, so that memory stays flat. */
const REACH = 2 * 2 ** 20;

/** What follows the settled text: `kept` bytes that stand where they stood in the last preview, and then `text`. */
export interface Preview {
  kept: number;
  text: string;
}

/** A slot, with the lines after it. Lines that come after a preview start a part of their own, with no slot. */
interface Part {
  slot: Slot | undefined;
  text: string;
  /** The slot's lines in the last preview, and the bytes that the whole part took there. */
  shown: { racers: string; start: number; end: number } | undefined;
}

/** The end of a recording that may still change: everything from the oldest slot that is open. */
export class Window {
  readonly #lineOf: (racer: Racer) => string;
  readonly #write: (text: string) => void;
  #parts: Part[] = [];
  #first = 0;
  #size = 0;
  /** The first byte of the last preview that no longer holds. */
  #changedAt = Infinity;

  constructor(lineOf: (racer: Racer) => string, write: (text: string) => void) {
    this.#lineOf = lineOf;
    this.#write = write;
  }

  addSlot(slot: Slot): void {
    const part: Part = { slot, text: "", shown: undefined };
    slot.onChange = () => {
      this.#changedAt = Math.min(this.#changedAt, part.shown?.start ?? Infinity);
    };
    this.#parts.push(part);
    if (slot.isFull) this.close();
  }

  addLine(line: string): void {
    const last = this.#parts.at(-1);
    if (!last) {
      this.#write(line);
      return;
    }
    if (last.shown) this.#parts.push({ slot: undefined, text: line, shown: undefined });
    else last.text += line;
    this.#size += line.length;
    while (this.#size > REACH) this.#closeOldest();
  }

  /** Writes everything. */
  close(): void {
    while (this.#parts.length > 0) this.#closeOldest();
  }

  /** Takes time only for what has changed since the last one, because one is made at the end of every turn. */
  preview(lineOf: (racer: Racer) => string): Preview {
    let from = this.#parts.length;
    while (from > this.#first && (this.#parts[from - 1]?.shown?.start ?? Infinity) >= this.#changedAt) from--;
    const oldest = this.#parts[this.#first]?.shown;
    const lastKept = from > this.#first ? this.#parts[from - 1]?.shown : undefined;
    const kept = oldest && lastKept ? lastKept.end - oldest.start : 0;
    let start = lastKept?.end ?? 0;
    let text = "";
    for (const part of this.#parts.slice(from)) {
      const racers = part.slot?.isEmpty === false ? part.slot.render(lineOf) : "";
      part.shown = { racers, start, end: start + Buffer.byteLength(racers) + Buffer.byteLength(part.text) };
      start = part.shown.end;
      text += racers + part.text;
    }
    this.#changedAt = Infinity;
    return { kept, text };
  }

  /** Makes the next preview a whole one. */
  forgetPreview(): void {
    this.#changedAt = 0;
  }

  #closeOldest(): void {
    const { slot, text, shown } = this.#parts[this.#first++] as Part;
    if (slot) {
      slot.closed = true;
      slot.onChange = undefined;
    }
    const racers = slot?.isEmpty === false ? slot.spill().render(this.#lineOf) : "";
    if (racers !== shown?.racers) this.forgetPreview();
    this.#size -= text.length;
    this.#write(racers + text);
    if (this.#first * 2 >= this.#parts.length) {
      this.#parts = this.#parts.slice(this.#first);
      this.#first = 0;
    }
  }
}
