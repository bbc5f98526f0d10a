// An endpoint is our end of a conversation, on a `Channel` (channel.ts). The channel carries bytes and is closed by
// whoever opened it; the endpoint cuts the bytes into lines, sends, and waits. It is read in one of two ways:
// - The player pulls lines with `take` when its script wants one. Nothing is parsed, and unread input is bounded.
// - The reference host and the checks `listen`. Each line is then read as it comes, and a `Connection` says what it means.
import type { Connection, Frame } from "../protocol/connection.ts";
import { type Entry, entryOf } from "../wire/entry.ts";
import { parseExact, stringifyExact } from "../wire/exact-json.ts";
import { asObject, valueAt } from "../wire/json.ts";
import { type Line, LineSplitter, OVERSIZE } from "../wire/lines.ts";
import { type Message, otherSide, parseMessage, type Side } from "../wire/message.ts";
import { type Channel, endOf } from "./channel.ts";
import { systemClock } from "./deadline.ts";
import { addEntry } from "./transcript.ts";

export type LineWatcher = (from: Side, line: Line) => void;

export interface FrameListener {
  connection: Connection;
  /**
   * For one who judges the other side: both directions are noted here just as they were written, faults and all.
   * Without it, whatever can be read as a message counts as one, and the rest is passed over.
   */
  entries?: Entry[];
  /** Takes each message of the other side. */
  frame(frame: Frame): void;
  /** The other side wrote a line past the size limit, so a message is lost. */
  oversize?(): void;
}

// Enough that a peer which writes before it reads is not locked up, and no more.
const MAX_UNREAD_BYTES = 16 * 2 ** 20;

export class Endpoint {
  readonly channel: Channel;
  /** Nothing more will arrive, though lines may be left. */
  closed = false;
  bytesReceived = 0;
  /** Input is thrown away from now on. */
  deaf = false;
  readonly #side: Side;
  readonly #other: Side;
  readonly #watch: LineWatcher | undefined;
  readonly #incoming = new LineSplitter();
  readonly #outgoing = new LineSplitter();
  readonly #chunks: Buffer[] = [];
  readonly #waiters = new Set<() => void>();
  #lines: Line[] = [];
  #unreadBytes = 0;
  #messages = 0;
  #listener: FrameListener | undefined;

  /** We play `side`. `watch` sees the lines of both directions, in the order in which we took and sent them. */
  constructor(channel: Channel, side: Side, watch?: LineWatcher) {
    this.channel = channel;
    this.#side = side;
    this.#other = otherSide(side);
    this.#watch = watch;
    channel.input.on("data", (chunk: Buffer) => {
      if (this.deaf) return;
      this.#chunks.push(chunk);
      this.bytesReceived += chunk.length;
      this.#unreadBytes += chunk.length;
      if (this.#unreadBytes > MAX_UNREAD_BYTES) channel.input.pause();
      this.#arrived();
    });
    void endOf(channel.input).then(() => {
      this.closed = true;
      this.#arrived();
    });
  }

  /** The next line, if one has arrived. The last one needs no newline, except for a listener who judges. */
  take(): Line | undefined {
    while (this.#lines.length === 0 && this.#chunks.length > 0) {
      const chunk = this.#chunks.shift() as Buffer;
      this.#unreadBytes -= chunk.length;
      if (this.#unreadBytes <= MAX_UNREAD_BYTES) this.channel.input.resume();
      this.#lines = this.#incoming.push(chunk).reverse();
    }
    const line = this.#lines.pop() ?? (this.closed && !this.#listener?.entries ? this.#incoming.end()[0] : undefined);
    if (line !== undefined) this.#watch?.(this.#other, line);
    return line;
  }

  listen(listener: FrameListener): void {
    this.#listener = listener;
  }

  /** Notes the line that the other side has left unfinished, if there is one. */
  noteUnterminated(entries: Entry[]): void {
    for (const content of this.#incoming.end()) {
      addEntry(entries, { kind: "noise", from: this.#other, content, unterminated: true });
    }
  }

  /** Sends messages in one write. A listener's connection gives their frames. */
  send(...messages: Message[]): Frame[] {
    const text = messages.map(lineOf).join("");
    if (this.#watch || this.#listener?.entries) return this.write(text);
    // Nobody wants the lines, so they are not read back.
    this.channel.output.write(text);
    return messages.flatMap((message) => this.#observe(this.#side, message) ?? []);
  }

  /** Sends any bytes in one write, and gives the frames that they complete. */
  write(data: string | Buffer): Frame[] {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const frames = this.note(bytes);
    this.channel.output.write(bytes);
    return frames;
  }

  /** Counts bytes as sent, for a caller who writes them to the channel itself, with others in a batch. */
  note(bytes: Buffer): Frame[] {
    if (!this.#watch && !this.#listener) return [];
    return this.#outgoing.push(bytes).flatMap((line) => {
      this.#watch?.(this.#side, line);
      return this.#read(this.#side, line) ?? [];
    });
  }

  /** Whether `holds` comes true within `ms`. It is asked now, after each arrival, at the end, and on `wake`. */
  until(ms: number, holds: () => boolean): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (held: boolean): void => {
        callOff();
        this.#waiters.delete(ask);
        resolve(held);
      };
      const ask = (): unknown => holds() && settle(true);
      const callOff = systemClock.after(ms, () => settle(false));
      this.#waiters.add(ask);
      ask();
    });
  }

  /** Waits for bytes or for the end. Says whether either came within `ms`. */
  stir(ms: number): Promise<boolean> {
    const { bytesReceived, closed } = this;
    return this.until(ms, () => this.bytesReceived > bytesReceived || this.closed !== closed);
  }

  /** Has every wait look again. */
  wake(): void {
    for (const ask of this.#waiters) ask();
  }

  #arrived(): void {
    const listener = this.#listener;
    for (let line = listener && this.take(); line !== undefined; line = this.take()) {
      const frame = this.#read(this.#other, line);
      if (frame) listener?.frame(frame);
      else if (line === OVERSIZE) listener?.oversize?.();
    }
    this.wake();
  }

  #read(from: Side, line: Line): Frame | undefined {
    if (!this.#listener) return undefined;
    const { connection, entries } = this.#listener;
    if (entries)
      return connection.take(addEntry(entries, entryOf(from, line, 0, new Date().toISOString(), parseKeepingIds)));
    const message = line === OVERSIZE ? undefined : parseMessage(line.toString(), parseKeepingIds);
    return message && this.#observe(from, message);
  }

  #observe(from: Side, message: Message): Frame | undefined {
    return this.#listener?.connection.observe(from, message, ++this.#messages);
  }
}

/** A message as it stands on the wire, newline included. */
export function lineOf(message: Message): string {
  return `${stringifyExact({ jsonrpc: "2.0", ...message })}\n`;
}

/** An id past 2^53 must go back as it came, and a `$/cancel_request` must still name it. */
function parseKeepingIds(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const message = asObject(value);
  const params = asObject(message.params);
  const isRounded = (id: unknown): boolean => typeof id === "number" && !Number.isSafeInteger(id);
  if (isRounded(message.id)) message.id = valueAt(parseExact(text), ["id"]);
  if (isRounded(params.requestId)) params.requestId = valueAt(parseExact(text), ["params", "requestId"]);
  return value;
}
