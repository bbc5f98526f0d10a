import { Connection, type Frame } from "../protocol/connection.ts";
import { CODES } from "../protocol/error-codes.ts";
import { type Entry, entryOf } from "../wire/entry.ts";
import type { Json, JsonObject } from "../wire/json.ts";
import { type Line, LineSplitter } from "../wire/lines.ts";
import { type Message, otherSide, type Side } from "../wire/message.ts";
import { CheckStop } from "./check.ts";

export interface PeerOptions {
  /** The side that we play. */
  side: Side;
  /** Hands bytes to the program in one write. */
  write(bytes: Buffer): void;
  /** Where both directions are noted. The peers of a restarted program share it. */
  entries: Entry[];
  /** How long a wait may last, in milliseconds. It is only a backstop. */
  timeoutMs(): number;
}

/** Our end of a live connection. It speaks raw lines, so it can send what an SDK would refuse. */
export class Peer {
  readonly connection: Connection = new Connection();
  /** What the program has sent, in order. */
  readonly received: Frame[] = [];
  /** Called for each request and notification of the program. By default every request is refused. */
  onCall: (frame: Frame) => void = (frame) => this.refuse(frame);
  /** Why nothing more will come, once that is so. */
  ended: string | undefined;
  readonly #options: PeerOptions;
  readonly #splitters = { host: new LineSplitter(), agent: new LineSplitter() };
  readonly #waiters = new Set<() => void>();
  #nextId = 1;

  constructor(options: PeerOptions) {
    this.#options = options;
  }

  /** How long a wait may last just now, in milliseconds. */
  timeoutMs(): number {
    return this.#options.timeoutMs();
  }

  /** Takes bytes that the program wrote. */
  receive(chunk: Buffer): void {
    const from = otherSide(this.#options.side);
    for (const content of this.#splitters[from].push(chunk)) {
      const frame = this.#note(from, content);
      if (!frame) continue;
      this.received.push(frame);
      if (frame.kind === "request" || frame.kind === "notification") this.onCall(frame);
    }
    for (const wake of this.#waiters) wake();
  }

  /** Says that the program will send no more, which fails every wait. `why` reads like "the agent exited with 1". */
  end(why: string): void {
    if (this.ended) return;
    this.ended = why;
    const { side, entries } = this.#options;
    const from = otherSide(side);
    for (const content of this.#splitters[from].end()) {
      entries.push({ kind: "noise", from, content, unterminated: true, line: entries.length + 1 });
    }
    for (const wake of this.#waiters) wake();
  }

  /** Sends any bytes in one write, and returns the messages that they complete. */
  write(data: string | Buffer): Frame[] {
    const { side, write } = this.#options;
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    write(bytes);
    return this.#splitters[side].push(bytes).flatMap((content) => this.#note(side, content) ?? []);
  }

  /** Sends messages in one write. */
  send(...messages: Message[]): Frame[] {
    return this.write(messages.map(lineOf).join(""));
  }

  notify(method: string, params: JsonObject): void {
    this.send({ method, params });
  }

  /** Sends a request at once, and gives its response, be that a result or an error. */
  request(method: string, params: JsonObject, id: Json = this.#nextId++): Promise<Frame> {
    const since = this.received.length;
    const [sent] = this.send({ id, method, params });
    const answers = (frame: Frame): boolean => frame.kind === "response" && frame.request === sent?.request;
    return this.waitFor(`answer to ${method} (id ${JSON.stringify(id)})`, answers, since);
  }

  respond({ message }: Frame, result: Json): void {
    this.send({ id: message.id, result });
  }

  /** Answers a request with an error. A notification gets nothing. */
  refuse({ kind, message }: Frame, error: JsonObject = { code: CODES.noMethod, message: "Method not found" }): void {
    if (kind === "request") this.send({ id: message.id, error });
  }

  /**
   * The first frame of `received`, from index `since`, that passes `test`. If the program ends or the time is up,
   * the check fails with "No `what` …". The promise may be left unawaited.
   */
  waitFor(what: string, test: (frame: Frame) => boolean, since = 0): Promise<Frame> {
    const found = new Promise<Frame>((resolve, reject) => {
      let next = since;
      const ms = this.timeoutMs();
      const settle = (outcome: Frame | string): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        if (typeof outcome === "string") reject(new CheckStop("fail", `No ${what} came${outcome}.`));
        else resolve(outcome);
      };
      const wake = (): void => {
        while (next < this.received.length && !test(this.received[next] as Frame)) next++;
        const frame = this.received[next];
        if (frame) settle(frame);
        else if (this.ended) settle(`: ${this.ended}`);
      };
      // Timers run before input is read, so after a stall of our own the answer may already be in the pipe.
      const timer = setTimeout(() => setImmediate(settle, ` within ${(ms / 1000).toFixed(1)} s`), ms);
      this.#waiters.add(wake);
      wake();
    });
    found.catch(() => {});
    return found;
  }

  #note(from: Side, content: Line): Frame | undefined {
    const { entries } = this.#options;
    const entry = entryOf(from, content, entries.length + 1, new Date().toISOString());
    entries.push(entry);
    return this.connection.take(entry);
  }
}

/** A message as it stands on the wire, newline included. */
export function lineOf(message: Message): string {
  return `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
}
