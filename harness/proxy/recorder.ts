import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { restartDetector } from "../recording/capture.ts";
import { CaptureWriter } from "../recording/capture-writer.ts";
import { type NormaliseOptions, Normaliser } from "../recording/normalise/normaliser.ts";
import { secretsIn } from "../recording/redact/names.ts";
import { type Entry, entryOf } from "../wire/entry.ts";
import { parseExact } from "../wire/exact-json.ts";
import { type Line, LineSplitter, OVERSIZE } from "../wire/lines.ts";
import type { Continuation } from "./append.ts";
import type { Channel } from "./forward.ts";
import type { Output } from "./output.ts";

export interface RecorderOptions extends Pick<NormaliseOptions, "agents" | "header" | "masks"> {
  /** Write a capture, not a recording. */
  raw: boolean;
  continuation?: Continuation | undefined;
  onOversize(): void;
}

/** Settled text is written at the latest when this much has gathered. */
const MAX_UNWRITTEN = 4 * 2 ** 20;
const BATCH = 2 ** 15;

/** Turns the bytes of a live conversation into a file. */
export class Recorder {
  readonly #output: Output;
  readonly #options: RecorderOptions;
  readonly #writer: Normaliser | CaptureWriter;
  readonly #splitters = { host: new LineSplitter(), agent: new LineSplitter(), stderr: new LineSplitter() };
  readonly #restarts = restartDetector();
  #batch = "";
  #count = 0;

  constructor(output: Output, options: RecorderOptions) {
    this.#output = output;
    this.#options = options;
    const secrets = secretsIn(process.env);
    const earlier = options.continuation?.earlier;
    const write = (text: string): void => this.#settle(text);
    this.#writer = options.raw
      ? new CaptureWriter(secrets, write)
      : new Normaliser({ ...options, secrets, home: homedir(), realPath, earlier }, write);
    if (earlier) this.#writer.push({ kind: "restart", line: 0 });
  }

  take(channel: Channel, chunk: Buffer, time: number): void {
    const lines = this.#splitters[channel].push(chunk);
    const at = lines.length > 0 ? new Date(time).toISOString() : undefined;
    for (const line of lines) this.#takeLine(channel, line, at, false);
    if (this.#output.unsaved > MAX_UNWRITTEN) this.save();
  }

  /** Brings the file up to date with every whole line so far. */
  save(): void {
    this.#update(this.#writer.preview());
  }

  /** `exitCode` is given if the agent ended of its own accord. */
  end(exitCode: number | undefined): void {
    const at = new Date().toISOString();
    for (const channel of ["host", "agent", "stderr"] as const) {
      for (const line of this.#splitters[channel].end()) this.#takeLine(channel, line, at, true);
    }
    if (exitCode !== undefined) this.#writer.push({ kind: "exit", code: exitCode, line: ++this.#count, at });
    this.#writer.end();
    this.#update("");
  }

  #takeLine(channel: Channel, content: Line, at: string | undefined, unterminated: boolean): void {
    const line = ++this.#count;
    if (content === OVERSIZE) this.#options.onOversize();
    if (channel === "stderr") {
      if (content !== OVERSIZE) this.#writer.push({ kind: "stderr", text: `${content}\n`, line, at });
      return;
    }
    const entry: Entry = entryOf(channel, content, line, at, parseExact);
    if (entry.kind === "noise") entry.unterminated = unterminated;
    if (this.#restarts(entry)) this.#writer.push({ kind: "restart", line, at });
    this.#writer.push(entry, typeof content === "string" ? content : undefined);
  }

  #settle(text: string): void {
    this.#batch += text;
    if (this.#batch.length >= BATCH) this.#encode();
  }

  #encode(): void {
    this.#output.add(this.#batch);
    this.#batch = "";
  }

  #update(tail: string): void {
    this.#encode();
    this.#output.save(tail);
    if (this.#writer instanceof Normaliser) this.#options.continuation?.remember(this.#writer.numbering.names);
  }
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // The host may name a folder that is not there.
    return path;
  }
}
