import { Connection } from "../../protocol/connection.ts";
import { reopensSession, speakerOf } from "../../protocol/versions.ts";
import type { MatchLevel, Step } from "../../recording/format.ts";
import { fillText } from "../../recording/placeholders.ts";
import { redactorFor } from "../../redact/conversation.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { parseExact } from "../../wire/exact-json.ts";
import { asObject, asString } from "../../wire/json.ts";
import { type Line, OVERSIZE } from "../../wire/lines.ts";
import { type Message, otherSide, parseMessage, type Side } from "../../wire/message.ts";
import { type Script, sourceOf, stepLines } from "../script/script.ts";
import { Bindings, type Bound } from "./bindings.ts";
import { EffectGuard, type EffectPolicy } from "./effects.ts";
import { Expectations } from "./expectations.ts";
import type { AnswerRule, Difference } from "./match.ts";
import { lineOf, messageToSend } from "./outgoing.ts";
import { type Cue, isExit, isRestart, laneOf } from "./planned-step.ts";
import { stepsOwed } from "./reordering.ts";
import { CueReader } from "./step-planner.ts";
import { CueQueue } from "./step-queue.ts";
import { BEFORE_CANCEL_MS, OWED_MS, patienceFor, STRAGGLER_MS } from "./timeouts.ts";
import { consumed, mismatch, pending, type Subject, type Verdict } from "./verdict.ts";
import { VerdictRedactor } from "./verdict-redactor.ts";

export interface PlayerOptions {
  /** The side to play. */
  side: Side;
  /** `{{cwd}}`, until the peer names its folder. */
  folder: string;
  match?: MatchLevel | undefined;
  answers?: AnswerRule | undefined;
  effects?: EffectPolicy | undefined;
  /** How long the peer may be quiet, whatever is awaited. */
  timeoutMs?: number | undefined;
  /** Where an earlier process of the same run stood. */
  from?: Position | undefined;
  /** Gives the run's redactor, once a verdict needs it. By default it is one that knows this process's environment. */
  redactor?: (() => Redactor) | undefined;
}

export interface Position {
  /** The index of the first step that is left. */
  next: number;
  bound: Bound;
}

/** What to do next. A buffer holds whole lines to send, and a list holds bytes for separate writes. */
export type Action =
  Buffer | Buffer[] | Extract<Step, { wait: number } | { stderr: string } | { exit: number } | { restart: true }>;

/** How far ahead a verdict looks to see that only trailing notifications are left. */
const TRAILING_CHARACTERS = 2 ** 20;
const SCRIPT_ERROR = -32600;
const RESTART_ADVICE = "This script spans a restart: give --run FOLDER, so that a restarted agent goes on from there.";

/** Plays one side of a script. It has no I/O and no clock: call `next` until it has nothing, then `receive`. */
export class Player {
  readonly side: Side;
  /** It will send nothing more, once `next` is drained. */
  stopped = false;
  readonly #options: PlayerOptions;
  readonly #subject: Subject;
  readonly #guard: EffectGuard;
  readonly #reader: CueReader;
  readonly #cues: CueQueue;
  readonly #bindings: Bindings;
  readonly #expectations: Expectations;
  readonly #live = new Connection();
  /** The sessions in which the peer has sent something. */
  readonly #heard = new Set<string | undefined>();
  #verdict: Verdict | undefined;
  #farewell: Action[] = [];
  #owedTried = false;

  constructor(script: Script, options: PlayerOptions) {
    const { side, folder, match = "intent", answers = "recorded", effects = "refuse", from } = options;
    const source = sourceOf(script);
    this.side = side;
    this.#options = options;
    const redactor = new VerdictRedactor(options.redactor ?? (() => redactorFor(process.env)));
    this.#subject = { peer: otherSide(side), file: source.file, redactor };
    this.#guard = new EffectGuard(effects);
    this.#reader = new CueReader(stepLines(source), side, new EffectGuard(effects));
    this.#cues = new CueQueue(this.#reader);
    this.#bindings = new Bindings(folder, from?.bound);
    this.#expectations = new Expectations(this.#cues, this.#bindings, { match, answers });
    if (from) this.#cues.resumeAt(from.next);
  }

  /** The same object until something changes it. */
  get verdict(): Verdict {
    this.#verdict ??= this.#progress();
    return this.#verdict;
  }

  get position(): Position {
    return { next: this.#cues.head?.index ?? Number.MAX_SAFE_INTEGER, bound: this.#bindings.bound };
  }

  /** The line of a cancel that is awaited now, alone or with the replies that it brings about. */
  get cancelDue(): number | undefined {
    let line: number | undefined;
    this.#cues.scan((cue) => {
      if (cue.awaited && cue.method === "session/cancel") line = cue.line;
      return !cue.awaited || asObject(asObject(cue.message?.result).outcome).outcome !== "cancelled";
    });
    return line;
  }

  /** How long to wait for the peer before calling `timeOut`. */
  get patience(): number {
    const { timeoutMs } = this.#options;
    const due = this.#cues.head;
    if (this.#mayOwe) return OWED_MS;
    if (this.side === "host" && !due?.awaited)
      return due?.method === "session/cancel" ? BEFORE_CANCEL_MS : STRAGGLER_MS;
    const usual = patienceFor(due, this.#peerWaits);
    return timeoutMs !== undefined && (due || this.#peerWaits) ? timeoutMs : usual;
  }

  next(): Action | undefined {
    while (!this.stopped) {
      const cue = this.#cues.head;
      if (cue?.awaited && cue.message && !cue.essential) this.#expectations.defer(cue);
      else if (cue?.awaited || this.#holds(cue)) return undefined;
      else if (cue) {
        cue.done = true;
        if (cue.essential) this.#verdict = undefined;
        const action = this.#actionOf(cue);
        if (action) return action;
      } else if (this.side === "host") this.stopped = true;
      else return undefined;
    }
    return this.#farewell.shift();
  }

  receive(line: Line): void {
    if (this.stopped || (typeof line === "string" && !line.trim())) return;
    const message = parseMessage(line, parseExact);
    const due = this.#cues.head;
    this.#owedTried = false;
    if (due?.awaited && due.step && "raw" in due.step && line !== OVERSIZE) {
      due.done = Buffer.from(due.step.raw, "base64").toString().trimEnd() === line.toString().trimEnd();
      this.#verdict = undefined;
      if (due.done) return;
    }
    if (message) this.#take(message);
    else if (this.side === "agent") this.#fail(due, line === OVERSIZE ? "(past the size limit)" : line.toString(), []);
  }

  timeOut(): void {
    const due = this.#cues.head;
    if (this.#mayOwe) {
      this.#owedTried = true;
      const owed = stepsOwed(this.#cues, this.#heard);
      for (const cue of owed) cue.done = true;
      this.#cues.putFirst(owed);
    } else if (this.side === "host" && !due?.awaited) this.#expectations.clear();
    else this.giveUp(`the ${this.#subject.peer} sent nothing for ${this.patience / 1000} s`);
  }

  /** Stops where it stands. */
  giveUp(why: string): void {
    if (!this.stopped) this.#stop(this.#progress(why));
  }

  /** The peer's output has ended. An agent's may end where the script has it exit or restart. */
  peerEnded(): void {
    const due = this.#cues.head;
    this.#expectations.clear();
    if (this.side === "host" || this.verdict.status === "consumed") this.#live.restart();
    if (this.side === "host" && !due?.awaited) return;
    if (this.side === "host" && due && isExit(due)) {
      due.done = true;
      this.#verdict = undefined;
    } else this.giveUp(`the ${this.#subject.peer} closed the connection`);
  }

  get #peerWaits(): boolean {
    return this.#live.open[this.#subject.peer].size > 0 || (this.side === "agent" && this.#live.openTurns().length > 0);
  }

  get #mayOwe(): boolean {
    return !this.#owedTried && this.#cues.head?.awaited === true && this.#peerWaits;
  }

  /** As the host, it lets a live agent catch up before it cancels, restarts or leaves. */
  #holds(cue: Cue | undefined): boolean {
    const { soft } = this.#expectations;
    if (soft.length === 0) return false;
    if (cue?.method !== "session/cancel") return !cue || isRestart(cue);
    const isWork = ({ updateKind }: Cue): boolean => speakerOf(updateKind) === "agent" || updateKind === "tool_call";
    return this.#live.openTurns().length > 0 && soft.some(isWork);
  }

  #take(message: Message): void {
    if (message.method === "initialize" && this.side === "agent") this.#passRestart();
    this.#guard.hear(message);
    const frame = this.#live.observe(this.#subject.peer, message);
    if (frame.from === "agent" && frame.kind === "notification" && frame.ends.length === 0) {
      this.#expectations.takeSoft(frame);
      return;
    }
    const { cue, found } = this.#expectations.take(frame);
    this.#subject.redactor.note(frame);
    if (cue?.message) this.#subject.redactor.note({ from: frame.from, method: cue.method, message: cue.message });
    if (found || !cue) {
      this.#fail(cue, message, found ?? []);
      return;
    }
    if (cue.kind === "request" && cue.call) cue.call.liveId = message.id;
    this.#heard.add(laneOf(cue));
    this.#verdict = undefined;
  }

  /** A second `initialize` on this process stands for a restart. What a new process does unasked then follows it. */
  #passRestart(): void {
    const due = this.#cues.head;
    if (!due || !isRestart(due)) return;
    due.done = true;
    this.#forget();
    this.#cues.hoist((cue) => cue.awaited && cue.message !== undefined);
  }

  #forget(): void {
    this.#live.restart();
    this.#expectations.clear();
    this.#heard.clear();
  }

  #actionOf(cue: Cue): Action | undefined {
    const { step, run } = cue;
    const values = this.#bindings.valueToSend;
    if (!step) return run?.bytes(values);
    if ("stderr" in step) return { stderr: fillText(step.stderr, values) };
    if ("wait" in step) return this.side === "agent" ? step : undefined;
    if ("restart" in step) this.#forget();
    if ("restart" in step || "exit" in step) return step;
    for (const carried of cue.carries ?? []) this.#send(carried, cue);
    if ("raw" in step) return [Buffer.from(step.raw, "base64")];
    const message = messageToSend(cue, this.side, values);
    if (!message) return undefined;
    if (cue.kind === "request" && cue.call) cue.call.liveId = message.id;
    if (cue.method === "session/prompt") this.#expectations.soft = [];
    this.#send(message, cue);
    return lineOf(message, step.split);
  }

  #send(message: Message, { line }: Cue): void {
    this.#guard.send(message, { file: this.#subject.file, line });
    this.#subject.redactor.note(this.#live.observe(this.side, message));
  }

  #progress(why?: string): Verdict {
    let left: Cue | undefined;
    const ended = this.#cues.scan((cue) => {
      if (cue.essential) left = cue;
      return cue.essential;
    }, TRAILING_CHARACTERS);
    return ended ? consumed(this.#subject) : pending(this.#subject, left ?? (this.#cues.head as Cue), why);
  }

  #fail(cue: Cue | undefined, received: Message | string, found: Difference[]): void {
    const verdict = mismatch(this.#subject, cue, cue?.line ?? this.#reader.lastLine, received, found);
    const reopens = typeof received !== "string" && reopensSession(asString(received.method));
    const lostItsPlace = reopens && this.#reader.hasRestart && !this.#options.from;
    this.#stop(lostItsPlace ? { ...verdict, message: `${verdict.message}\n${RESTART_ADVICE}` } : verdict);
  }

  #stop(verdict: Verdict): void {
    this.stopped = true;
    this.#verdict = verdict;
    const why = verdict.status === "consumed" ? `${verdict.message} It holds no answer to this.` : verdict.message;
    const error = { code: SCRIPT_ERROR, message: `acp-replay: ${why}` };
    const open = [...this.#live.open[this.#subject.peer].values()];
    this.#farewell = open.map(({ id }) => lineOf({ jsonrpc: "2.0", id, error }));
  }
}
