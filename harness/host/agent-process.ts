import { RequestError } from "@agentclientprotocol/sdk";
import { Classifier } from "../classify/classifier.ts";
import type { TurnResult } from "../classify/result.ts";
import type { Channel } from "../live/channel.ts";
import { Deadline, within } from "../live/deadline.ts";
import type { FrameListener } from "../live/endpoint.ts";
import { lastWords } from "../live/last-words.ts";
import { describeLeaving } from "../live/open-channel.ts";
import type { Exit } from "../live/process-tree.ts";
import { Connection, type Frame } from "../protocol/connection.ts";
import { EventReader } from "../protocol/events.ts";
import { cancelCall, promptCall, textBlock } from "../protocol/host-messages.ts";
import type { Session } from "../protocol/session.ts";
import { speakerOf } from "../protocol/versions.ts";
import { asObject, type JsonObject } from "../wire/json.ts";
import { MAX_WIRE_LINE_BYTES } from "../wire/limits.ts";
import type { HostEvent } from "./events.ts";
import { breakOf, cancelled, Failure } from "./failure.ts";
import { Link } from "./link.ts";
import type { Settings } from "./options.ts";
import { services } from "./services.ts";
import { Terminals } from "./terminals.ts";
import { FINISHED, type Work } from "./work.ts";

/** How long an agent has to confirm a cancel before it is ended. */
const CANCEL_GRACE_MS = 5000;
/** An agent that goes on talking after its turn is heard for at most this many times the linger. */
const LINGER_ROUNDS = 10;
const STDERR_SHOWN = { characters: 4000, wholeLines: true, unfinished: true };

/** One run of the agent's program. It sends one request or turn at a time, and tells how that ended. */
export class AgentProcess {
  readonly connection: Connection = new Connection();
  readonly settings: Settings;
  readonly link: Link;
  /** Set once a session is open. */
  session: Session | undefined;
  readonly #work: Work;
  readonly #emit: (event: HostEvent) => void;
  readonly #events = new EventReader(this.connection);
  readonly #terminals = new Terminals();
  #silence: Deadline | undefined;
  #classifier: Classifier;
  #turn = new AbortController();
  /** Ends the wait for the current request or turn. */
  #settle: (result: TurnResult) => void = () => {};
  #lastLine = 0;
  #lastTextLine = 0;
  /** The latest failure's message, which may quote the agent's stderr. */
  #lastFailure = "";
  #logged = false;

  constructor(channel: Channel, settings: Settings, work: Work, emit: (event: HostEvent) => void) {
    this.settings = settings;
    this.#work = work;
    this.#emit = emit;
    this.#classifier = this.#newClassifier();
    const { connection } = this;
    const turn = { turnSignal: () => this.#turn.signal, cancelTurn: () => this.cancel() };
    const app = services({ settings, connection, terminals: this.#terminals, work, emit, ...turn });
    const listener: FrameListener = {
      connection,
      frame: (frame) => this.#take(frame),
      oversize: () => {
        this.#settle(breakOf("unknown", `The agent wrote a line of more than ${MAX_WIRE_LINE_BYTES / 2 ** 20} MiB.`));
        void this.close();
      },
    };
    this.link = new Link(channel, app, listener, settings.watch);
  }

  /** Sends a request that comes before the prompt. The agent's error, death or silence is thrown as a `Failure`. */
  async request(method: string, params: object): Promise<JsonObject> {
    let classified: TurnResult | undefined;
    this.#settle = (result) => {
      classified ??= result;
    };
    const silence = this.#onSilence((seconds) => {
      this.#settle(breakOf("stalled", `The agent did not answer ${method} within ${seconds} s.`));
      void this.close();
    });
    try {
      return asObject(await this.link.agent.request(method, params));
    } catch (error) {
      if (!(error instanceof RequestError)) {
        throw new Failure(classified ?? breakOf("crash", this.#describeEnd(await this.link.gone)));
      }
      const result = classified ?? breakOf("invalid_request", error.message);
      const message = `The agent refused ${method}: ${result.message ?? error.message}`;
      throw Object.assign(new Failure({ ...result, message }), { cause: error });
    } finally {
      silence.callOff();
    }
  }

  /** Some agents answer a load first, and replay its history afterwards. That must not pass for the next turn's answer. */
  async hearLateHistory(session: Session): Promise<void> {
    if (this.#lastTextLine > (session.reopened?.line ?? 0)) return;
    session.replaying = true;
    await this.#linger();
    session.replaying = false;
  }

  /** Runs one turn in the open session. */
  async prompt(session: Session, text: string): Promise<TurnResult> {
    this.#turn = new AbortController();
    const ended = new Promise<TurnResult>((resolve) => {
      this.#settle = resolve;
    });
    let stall: TurnResult | undefined;
    const onStall = (seconds: number): void => {
      const message = `The agent said nothing within ${seconds} s.`;
      [stall] = this.#classifier.interrupt("stalled", message, this.#lastLine);
      this.cancel();
    };
    const silence = this.#onSilence(onStall, () => this.#isBusy(session));
    // The turn's end is read from the frames, because in v2 this response is only a receipt.
    this.link.agent.request(...promptCall(session.id, [textBlock(text)])).catch(() => {});
    const result = (await Promise.race([ended, this.link.gone.then(() => undefined)])) ?? (await this.#crash());
    silence.callOff();
    if (!stall) await this.#linger();
    return stall ?? result;
  }

  /** Sends a line as it is given. It may start a turn, which an earlier cancel must not cover. */
  sendRaw(line: string): void {
    if (this.#turn.signal.aborted && !this.session?.turns.length) this.#turn = new AbortController();
    this.link.sendRaw(line);
  }

  /** Cancels the turn, and ends the agent if it does not confirm. Outside a turn there is nothing to cancel. */
  cancel(): void {
    const { session } = this;
    if (!session || session.turns.length === 0 || this.#turn.signal.aborted) return;
    this.link.agent.notify(...cancelCall(session.id)).catch(() => {});
    this.#turn.abort();
    const settle = this.#settle;
    const confirmed = new Promise<true>((resolve) => {
      this.#settle = (result) => {
        settle(result);
        resolve(true);
      };
    });
    void within(CANCEL_GRACE_MS, Promise.race([confirmed, this.link.gone]), this.settings.clock).then((ended) =>
      ended ? undefined : this.close(),
    );
  }

  async close(): Promise<void> {
    this.#turn.abort();
    const [exit] = await Promise.all([this.link.close(), this.#terminals.close()]);
    if (!this.#logged) this.#log(exit);
    this.#logged = true;
  }

  /** Passes on what matters in the agent's stderr, unless a failure has said it already. */
  #log(exit: Awaited<Link["gone"]>): void {
    const { redactor } = this.settings;
    const notices = [...this.link.notices].map((line) => redactor.text(line));
    const told = this.#lastFailure;
    const isTold = told !== "" && told.includes(this.#stderr());
    const ending = exit?.byItself && exit.code !== 0 && !isTold ? this.#describeEnd(exit) : "";
    const lines = notices.filter((line) => !told.includes(line) && !ending.includes(line));
    for (const text of [...lines, ending]) if (text) this.settings.onLog(text);
  }

  #take(frame: Frame): void {
    this.#silence?.restart();
    this.#lastLine = frame.line;
    this.#work.take(frame);
    // The redactor learns from fields that no event has. Plain speech has none.
    const { from, line, message, method, body, update } = frame;
    const isPlain = speakerOf(frame.updateKind) && !body._meta && !update?._meta;
    if (!isPlain) this.settings.redactor.entry({ kind: "message", from, line, message }, method);
    // The agent has now said who it is, which may choose the dialect.
    if (frame.method === "initialize" && frame.kind === "response") this.#classifier = this.#newClassifier();
    const [result] = this.#classifier.take(frame);
    if (result) this.#lastFailure = result.message ?? "";
    // A turn that was interrupted for its silence has had its result, and now only ends.
    if (result || frame.ends.length > 0) this.#settle(result ?? cancelled());
    if (frame.update && this.session && frame.session !== this.session) return;
    for (const event of this.#events.read(frame)) {
      if (event.type === "text" || event.type === "history") this.#lastTextLine = frame.line;
      this.#emit(event.type === "question" ? this.#work.withPaths(event, frame.session) : event);
    }
  }

  #newClassifier(): Classifier {
    const { dialect, clock } = this.settings;
    const chosen = typeof dialect === "function" ? dialect(this.connection.agent?.name) : dialect;
    return new Classifier({ dialect: chosen, now: () => clock.now() });
  }

  /** Waiting for a person, for a command of ours or for a tool is no stall. */
  #isBusy({ toolCalls, turns }: Session): boolean {
    const running = [...toolCalls.values()].some(
      ({ announced, turn, status }) => announced && turn === turns.first && !FINISHED.includes(status),
    );
    return running || this.connection.open.agent.size > 0;
  }

  /** Some agents send the last of their text after the turn's end. It must not be lost, or fall into the next turn. */
  async #linger(): Promise<void> {
    const { lingerMs, clock } = this.settings;
    for (let round = 0, heard = -1; lingerMs > 0 && round < LINGER_ROUNDS && heard < this.#lastTextLine; round++) {
      heard = this.#lastTextLine;
      await within(lingerMs, this.link.gone, clock);
    }
  }

  async #crash(): Promise<TurnResult> {
    const message = this.#describeEnd(await this.link.gone);
    return this.#classifier.interrupt("crash", message, this.#lastLine)[0] ?? breakOf("crash", message);
  }

  #describeEnd(exit: Exit | undefined): string {
    this.#lastFailure = `The agent ${describeLeaving(exit)}.\n${this.#stderr()}`.trim();
    return this.#lastFailure;
  }

  #stderr(): string {
    return lastWords(this.link.channel.process?.stderrTail ?? "", this.settings.redactor, STDERR_SHOWN);
  }

  #onSilence(act: (seconds: number) => void, excused?: () => boolean): Deadline {
    const { stallMs, clock } = this.settings;
    this.#silence = new Deadline(stallMs, () => act(stallMs / 1000), clock, excused);
    return this.#silence;
  }
}
