import { once } from "node:events";
import type { AnyMessage, ClientApp, ClientConnection } from "@agentclientprotocol/sdk";
import { within } from "../live/deadline.ts";
import type { Exit, ProcessTree } from "../live/process-tree.ts";
import type { Connection, Frame } from "../protocol/connection.ts";
import type { Redactor } from "../redact/redactor.ts";
import { parseExact, stringifyExact } from "../wire/exact-json.ts";
import { type Line, LineSplitter, OVERSIZE } from "../wire/lines.ts";
import { type Message, parseMessage } from "../wire/message.ts";

/** What a link tells its owner, as it happens. */
export interface LinkListener {
  frame(frame: Frame): void;
  /** The agent wrote a line past the size limit, so a message is lost. */
  oversize(): void;
}

/** An agent saves its session when stdin closes, so it gets this long before any signal. */
const EXIT_GRACE_MS = 3000;
const MOST_NOTICES = 20;
const DRAIN_MS = 1000;
const STDERR_TAIL = 4000;
/** More is kept than is shown, because what gives a secret away may stand well before it. */
const STDERR_KEPT = 32_000;
/** How our own commands, which may stand in for the agent or in front of it, begin a message. */
const OWN_MESSAGE = /^acp-replay: .*\n/gm;

/**
 * The wire to one agent process. The SDK pairs requests with responses and serves the agent's calls. Lines are read
 * here, so that the `Connection` sees them in wire order, and a banner or an unknown update troubles nobody.
 */
export class Link {
  readonly tree: ProcessTree;
  /** The agent has ended, all that it wrote has been read, and its descendants are gone. */
  readonly gone: Promise<Exit>;
  /** The lines in which our own commands spoke on the agent's stderr, however much was logged after them. */
  readonly notices: Set<string> = new Set();
  /** It ended before any signal of ours. */
  endedByItself = false;
  readonly #connection: Connection;
  readonly #listener: LinkListener;
  readonly #rpc: ClientConnection;
  #inbox!: ReadableStreamDefaultController<AnyMessage>;
  #stderr = "";
  #position = 0;
  #closing: Promise<Exit> | undefined;

  constructor(tree: ProcessTree, app: ClientApp, connection: Connection, listener: LinkListener) {
    this.tree = tree;
    this.#connection = connection;
    this.#listener = listener;
    this.#rpc = app.connect({
      readable: new ReadableStream({
        start: (inbox) => {
          this.#inbox = inbox;
        },
      }),
      writable: new WritableStream({ write: (message) => this.#send(message as Message) }),
    });
    const splitter = new LineSplitter();
    tree.stdout.on("data", (chunk: Buffer) => this.#receive(splitter.push(chunk)));
    tree.stdout.on("end", () => this.#receive(splitter.end()));
    tree.stderr.setEncoding("utf8").on("data", (text: string) => {
      const lines = this.#stderr.slice(this.#stderr.lastIndexOf("\n") + 1) + text;
      for (const [line] of lines.matchAll(OWN_MESSAGE))
        if (this.notices.size < MOST_NOTICES) this.notices.add(line.trim());
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
    });
    this.gone = Promise.race([tree.exited, once(tree.stdout, "end").catch(() => {})]).then(() => this.close());
  }

  /** The end of the agent's log, from the start of a line. It is redacted before it is cut. */
  stderr(redactor: Redactor): string {
    const log = redactor.text(this.#stderr, true);
    const isWhole = log.length < STDERR_TAIL && this.#stderr.length < STDERR_KEPT;
    return (isWhole ? log : log.slice(-STDERR_TAIL).replace(/^.*\n?/, "")).trim();
  }

  get closing(): boolean {
    return this.#closing !== undefined;
  }

  /** Rejects with the agent's `RequestError`, or with another error once the agent has gone. */
  request(method: string, params: object): Promise<unknown> {
    return this.#rpc.agent.request(method, params);
  }

  notify(method: string, params: object): void {
    this.#rpc.agent.notify(method, params).catch(() => {});
  }

  /** Closes the agent's stdin, goes on reading until it exits, and ends whatever is left of its tree. */
  close(): Promise<Exit> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<Exit> {
    const { tree } = this;
    // Noted now, while a descendant that dropped its environment can still be found through its parent.
    tree.members();
    // The SDK writes on a later tick, and a last answer may be on its way.
    await new Promise(setImmediate);
    tree.stdin.end();
    this.endedByItself = (await within(EXIT_GRACE_MS, tree.exited)) !== undefined;
    await tree.end();
    await within(DRAIN_MS, tree.closed);
    tree.stdout.destroy();
    tree.stderr.destroy();
    this.#rpc.close();
    return tree.exited;
  }

  #send(message: Message): void {
    if (!this.tree.stdin.writable) return;
    this.tree.stdin.write(`${stringifyExact(message)}\n`);
    this.#listener.frame(this.#connection.observe("host", message, ++this.#position));
  }

  #receive(lines: Line[]): void {
    for (const line of lines) {
      if (line === OVERSIZE) this.#listener.oversize();
      else this.#take(line.toString());
    }
  }

  #take(text: string): void {
    const message = parseMessage(text);
    if (!message) return;
    // An id past 2^53 must go back as it came.
    if (typeof message.id === "number" && !Number.isSafeInteger(message.id)) {
      message.id = parseMessage(text, parseExact)?.id ?? message.id;
    }
    const frame = this.#connection.observe("agent", message, ++this.#position);
    this.#listener.frame(frame);
    const concernsSdk = frame.request !== undefined || frame.method === "$/cancel_request";
    if (concernsSdk && !this.#rpc.signal.aborted) this.#inbox.enqueue({ ...message, jsonrpc: "2.0" } as AnyMessage);
  }
}
