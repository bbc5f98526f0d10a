import { constants, ftruncateSync, lstatSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { UNFINISHED } from "../recording/unfinished.ts";

/**
 * A file that can be read whenever the writer is killed. Settled text is only ever added; after it stands a tail,
 * which the next save replaces.
 */
export class Output {
  path: string;
  readonly #descriptor: number;
  #settled: number;
  #tail: Buffer = Buffer.alloc(0);
  #buffer: Buffer = Buffer.alloc(0);
  #unsaved = 0;

  /** Keeps the first `size` bytes of an open file. */
  constructor(path: string, descriptor: number, size: number) {
    this.path = path;
    this.#descriptor = descriptor;
    this.#settled = size;
  }

  /** Creates `path`, or else the first free one of `name-2.acp.jsonl`, `name-3.acp.jsonl` and so on. */
  static create(path: string, force: boolean): Output {
    mkdirSync(dirname(path), { recursive: true });
    const isLinkOrDevice = force && lstatSync(path, { throwIfNoEntry: false })?.isFile() === false;
    if (isLinkOrDevice) return new Output(path, openSync(path, "w"), 0);
    for (let number = 1; ; number++) {
      const name = number === 1 ? path : path.replace(/(?:(?:\.acp|\.capture)?\.\w+)?$/, `-${number}$&`);
      try {
        return new Output(name, openSync(name, "wx"), 0);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      }
    }
  }

  /** Goes on after the first `size` bytes of `path`. */
  static continue(path: string, size: number): Output {
    const descriptor = openSync(path, constants.O_WRONLY);
    ftruncateSync(descriptor, size);
    return new Output(path, descriptor, size);
  }

  /** Takes the place of another file. A recorder that still writes that one keeps it to itself. */
  replace(path: string): void {
    if (path !== this.path) renameSync(this.path, path);
    this.path = path;
  }

  /** How many bytes have been added since the last save. */
  get unsaved(): number {
    return this.#unsaved;
  }

  /** Adds settled text, which reaches the file at the next save. */
  add(text: string): void {
    // A character takes three bytes at most. Memory that is never touched costs nothing.
    const needed = this.#unsaved + 3 * text.length;
    if (needed > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(needed, 2 * this.#buffer.length));
      this.#buffer.copy(larger, 0, 0, this.#unsaved);
      this.#buffer = larger;
    }
    this.#unsaved += this.#buffer.write(text, this.#unsaved);
  }

  save(tailText: string): void {
    const settled = this.#unsaved;
    this.add(tailText);
    const content = this.#buffer.subarray(0, this.#unsaved);
    this.#unsaved = 0;
    const old = this.#tail;
    const kept = sharedLines(old, content);
    try {
      if (kept === old.length) this.#reveal(content, kept, content.length);
      else {
        // What goes past the old end is written first and out of sight, so the old tail is out of reach only briefly.
        if (content.length > old.length) this.#write(content, old.length, content.length, true);
        const padded =
          content.length < old.length
            ? Buffer.concat([content, Buffer.alloc(old.length - content.length, "\n")])
            : content;
        this.#reveal(padded, kept, Math.min(padded.length, old.length + 1));
        if (padded !== content) ftruncateSync(this.#descriptor, this.#settled + content.length);
      }
    } catch (error) {
      this.#cutAt(kept);
      throw error;
    }
    this.#settled += settled;
    this.#tail = Buffer.from(content.subarray(settled));
  }

  /** A kill can cut a write short at any page. So the first byte, which makes the rest readable, is written last. */
  #reveal(content: Buffer, start: number, end: number): void {
    if (end <= start) return;
    const crossesPage = (this.#settled + start) >> 12 !== (this.#settled + end - 1) >> 12;
    this.#write(content, start, end, crossesPage);
    if (crossesPage) this.#write(content, start, start + 1, false);
  }

  #write(content: Buffer, start: number, end: number, hidden: boolean): void {
    const first = content[start] as number;
    if (hidden) content[start] = UNFINISHED.charCodeAt(0);
    for (let at = start; at < end; ) at += writeSync(this.#descriptor, content, at, end - at, this.#settled + at);
    content[start] = first;
  }

  #cutAt(size: number): void {
    try {
      ftruncateSync(this.#descriptor, this.#settled + size);
    } catch {
      // The failed write is the fault to report.
    }
  }
}

/** The length of the whole lines that both start with. */
function sharedLines(old: Buffer, content: Buffer): number {
  if (old.equals(content.subarray(0, old.length))) return old.length;
  let same = 0;
  for (let step = 65_536; step >= 1; step /= 16) {
    while (same + step <= old.length && old.subarray(same, same + step).equals(content.subarray(same, same + step)))
      same += step;
  }
  return old.subarray(0, same).lastIndexOf("\n") + 1;
}
