import {
  type CreateTerminalRequest,
  RequestError,
  type TerminalExitStatus,
  type TerminalOutputResponse,
} from "@agentclientprotocol/sdk";
import { type ProcessTree, spawnTree } from "../live/process-tree.ts";

/** The most output that is kept of one command, whatever the agent asks for. */
const OUTPUT_LIMIT_BYTES = 16 * 2 ** 20;
/** The agent waits this long for each command that leaves a child in the background, so it is kept short. */
const DRAIN_MS = 500;

/** The commands that one agent process has had us start. */
export class Terminals {
  readonly #open = new Map<string, Terminal>();
  readonly #ending: Promise<void>[] = [];
  #count = 0;
  #closed = false;

  /** Starts the command as it is given, never through a shell, and returns the terminal's id. */
  async create(request: CreateTerminalRequest, cwd: string, inherited: NodeJS.ProcessEnv): Promise<string> {
    const env = { ...inherited, ...Object.fromEntries((request.env ?? []).map(({ name, value }) => [name, value])) };
    const tree = await spawnTree([request.command, ...(request.args ?? [])], { cwd, env }).catch((error: Error) => {
      throw RequestError.internalError(undefined, error.message);
    });
    const id = `terminal-${++this.#count}`;
    this.#open.set(id, new Terminal(tree, Math.min(request.outputByteLimit ?? Infinity, OUTPUT_LIMIT_BYTES)));
    if (this.#closed) await this.release(id);
    return id;
  }

  get(id: string): Terminal {
    const terminal = this.#open.get(id);
    if (!terminal) throw RequestError.resourceNotFound(id);
    return terminal;
  }

  release(id: string): Promise<void> {
    const ending = this.get(id).kill();
    this.#open.delete(id);
    this.#ending.push(ending);
    return ending;
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const id of this.#open.keys()) void this.release(id);
    await Promise.all(this.#ending);
  }
}

class Terminal {
  readonly exited: Promise<TerminalExitStatus>;
  readonly #tree: ProcessTree;
  readonly #limit: number;
  #parts: Buffer[] = [];
  #size = 0;
  #truncated = false;
  #status: TerminalExitStatus | undefined;

  constructor(tree: ProcessTree, limit: number) {
    this.#tree = tree;
    this.#limit = limit;
    tree.stdin.end();
    // Each stream is decoded alone, so that one cannot cut into a character of the other.
    for (const stream of [tree.stdout, tree.stderr]) stream.setEncoding("utf8").on("data", (text) => this.#keep(text));
    this.exited = tree.drained(DRAIN_MS).then(({ code, signal }) => {
      this.#status = { exitCode: signal ? null : code, signal: signal ?? null };
      return this.#status;
    });
  }

  output(): TerminalOutputResponse {
    const output = this.#trim().toString();
    return { output, truncated: this.#truncated, ...(this.#status && { exitStatus: this.#status }) };
  }

  async kill(): Promise<void> {
    await this.#tree.end();
    await this.exited;
  }

  #keep(text: string): void {
    const part = Buffer.from(text);
    this.#parts.push(part);
    this.#size += part.length;
    if (this.#size > 2 * this.#limit) this.#trim();
  }

  /** Drops the oldest output past the limit, up to the start of a character. */
  #trim(): Buffer {
    const all = Buffer.concat(this.#parts);
    let start = Math.max(all.length - this.#limit, 0);
    while (((all[start] ?? 0) & 0xc0) === 0x80) start++;
    const kept = all.subarray(start);
    this.#truncated ||= start > 0;
    this.#parts = [kept];
    this.#size = kept.length;
    return kept;
  }
}
