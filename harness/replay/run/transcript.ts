import { type Entry, entryOf } from "../../wire/entry.ts";
import { parseExact } from "../../wire/exact-json.ts";
import { type Line, LineSplitter, OVERSIZE } from "../../wire/lines.ts";
import { otherSide, type Side } from "../../wire/message.ts";
import type { Wire } from "./play.ts";

/** An entry of a live run. Numbers keep their spelling, and `bytes` is the size of its line without the newline. */
export type LiveEntry = Entry & { bytes: number };

/** The part of a `Wire` that reports each line of the conversation, for a player of `side`. */
export function tap(side: Side, onLine: (from: Side, line: Line) => void): Required<Pick<Wire, "sent" | "received">> {
  const splitter = new LineSplitter();
  return {
    sent: (bytes) => {
      for (const line of splitter.push(bytes)) onLine(side, line);
    },
    received: (line) => onLine(otherSide(side), line),
  };
}

/** Collects the entries of a live run, and numbers them. */
export class Transcript {
  readonly entries: LiveEntry[] = [];
  #initialized = false;

  readonly add = (from: Side, content: Line): void => {
    const entry = entryOf(from, content, 0, undefined, parseExact);
    if (from === "host" && entry.kind === "message" && entry.message.method === "initialize") {
      if (this.#initialized) this.push({ kind: "restart", line: 0 });
      this.#initialized = true;
    }
    this.push(entry, content === OVERSIZE ? 0 : Buffer.byteLength(content));
  };

  push(entry: Entry, bytes = 0): void {
    this.entries.push(Object.assign(entry, { line: this.entries.length + 1, bytes }));
  }
}
