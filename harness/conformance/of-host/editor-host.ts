import { endOf, ownStdio } from "../../live/channel.ts";
import type { ProcessInfo } from "../../live/process-table.ts";
import { ScratchFolder } from "../../live/scratch-folder.ts";
import { CODES } from "../../protocol/error-codes.ts";
import type { Entry } from "../../wire/entry.ts";
import { skip } from "../verdict.ts";
import { FakeAgent, type Setup } from "./fake-agent.ts";
import type { CheckedHost } from "./host.ts";
import type { FakeAgentProcess, FakeTurn } from "./turn.ts";

/** A person may have to type or click. */
const USER_TIMEOUT_MS = 15 * 60_000;

/** The host that started this process. Only the wire is judged; the rest is for its user to see. */
export class EditorHost implements CheckedHost {
  readonly entries: Entry[] = [];
  /** What only the host's user can confirm. */
  readonly unseen: string[] = [];
  #agent: FakeAgent | undefined;
  #folder: ScratchFolder | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #channel = ownStdio();
  readonly #inputEnded = endOf(this.#channel.input);
  readonly #tell: (line: string) => void;

  /** `tell` shows the host's user what to do. */
  constructor(tell: (line: string) => void) {
    this.#tell = tell;
  }

  async start(setup: Setup = {}): Promise<FakeAgent> {
    if (this.#agent) skip("The rest of this check needs a second run of the host.");
    if (setup.wrapper || setup.restarts) skip("This check needs a host that is started from a command.");
    for (const step of stepsFor(setup)) this.#tell(step);
    const agent = new FakeAgent(setup, this.entries, () => USER_TIMEOUT_MS);
    this.#agent = agent;
    const thisProcess: FakeAgentProcess = {
      pid: process.pid,
      write: (bytes) => this.#later((done) => this.#channel.output.write(bytes, done)),
      log: (text) => this.#later((done) => process.stderr.write(text, done)),
      pause: (ms) => this.#later((done) => setTimeout(done, ms)),
      exit: (code) => {
        this.#later(() => process.exit(code));
        agent.hostEnded("the agent exited");
      },
      leave() {},
    };
    agent.attach(thisProcess, this.#channel);
    void this.#inputEnded.then(() => agent.hostEnded("the host closed the connection"));
    // The verdict is written as soon as the check learns of the end.
    process.once("SIGTERM", () => this.#channel.close());
    return agent;
  }

  folder(): string {
    const cwd = this.#agent?.turns[0]?.prompt.session?.cwd ?? skip("The host's session has no folder.");
    this.#folder ??= new ScratchFolder("acp-replay-check-", cwd);
    return this.#folder.path;
  }

  interrupt(): void {
    this.#agent?.turns.at(-1)?.say("Cancel this turn now.\n");
  }

  async ending(expected: string): Promise<undefined> {
    if (!this.unseen.includes(expected)) this.unseen.push(expected);
  }

  processes(): ProcessInfo[] {
    return [];
  }

  output(): string {
    return "";
  }

  async close(): Promise<void> {
    this.#folder?.remove();
  }

  /** Stays until the host leaves, and gives the exit code. After a `failure`, every open prompt gets it as an error. */
  async finish(failure: string | undefined): Promise<number> {
    const agent = this.#agent;
    if (!agent) return 0;
    const end = (turn: FakeTurn): void =>
      failure ? turn.break({ code: CODES.internal, message: failure }) : turn.answer();
    agent.answerEach(end);
    for (const turn of agent.turns) if (turn.open) end(turn);
    await this.#inputEnded;
    return failure ? 1 : 0;
  }

  /** Hosts kill an agent right after its last reply, so the check and its verdict get to run before a write does. */
  #later(act: (done: () => void) => void): void {
    this.#queue = this.#queue.then(() => new Promise<void>((done) => setImmediate(act, done)));
  }
}

/** What the user does in place of a command's placeholders. */
function stepsFor({ values: { session, mode, permission, prompt2 } = {} }: Setup): string[] {
  return [
    session && "Reopen a saved session.",
    mode && `Pick the mode ${mode}, if you can.`,
    "Send any prompt.",
    permission && `Choose to ${permission} each permission request.`,
    prompt2 && "When the turn has ended, send another prompt.",
  ].filter((step) => step !== undefined);
}
