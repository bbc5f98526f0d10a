import { type Entry, entryOf, restartDetector } from "../wire/entry.ts";
import { parseExact } from "../wire/exact-json.ts";
import { type Line, OVERSIZE } from "../wire/lines.ts";
import type { Side } from "../wire/message.ts";

type Unnumbered<Kind = Entry> = Kind extends Entry ? Omit<Kind, "line"> : never;

/** Adds an entry to a live run, in which its position stands for its line. */
export function addEntry(entries: Entry[], entry: Unnumbered): Entry {
  const numbered = Object.assign(entry, { line: entries.length + 1 });
  entries.push(numbered);
  return numbered;
}

/** An entry of a live run. Numbers keep their spelling, and `bytes` is the size of its line without the newline. */
export type LiveEntry = Entry & { bytes: number };

/** Collects a replay's lines, from its endpoints or from their logs, as entries to compare with a recording's. */
export class Transcript {
  readonly entries: LiveEntry[] = [];
  readonly #restarts = restartDetector();

  readonly add = (from: Side, content: Line): void => {
    const entry = entryOf(from, content, 0, undefined, parseExact);
    if (this.#restarts(entry)) this.push({ kind: "restart" });
    this.push(entry, content === OVERSIZE ? 0 : Buffer.byteLength(content));
  };

  push(entry: Unnumbered, bytes = 0): void {
    addEntry(this.entries, Object.assign(entry, { bytes }));
  }
}
