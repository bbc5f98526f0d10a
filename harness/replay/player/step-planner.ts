import { Connection, type Frame, keyOf } from "../../protocol/connection.ts";
import { createsSession } from "../../protocol/versions.ts";
import type { Step } from "../../recording/format.ts";
import { splitText } from "../../recording/placeholders.ts";
import { parseObject, type SourceLine } from "../../recording/source.ts";
import { entryOfStep, toStep } from "../../recording/steps.ts";
import { parseExact } from "../../wire/exact-json.ts";
import { asArray, isObject, type Json, type JsonObject } from "../../wire/json.ts";
import { type Line, LineSplitter } from "../../wire/lines.ts";
import { type Message, otherSide, parseMessage, type Side } from "../../wire/message.ts";
import { ChunkRun } from "./chunk-run.ts";
import type { EffectGuard } from "./effects.ts";
import { type Call, endsProcess, type PlannedStep } from "./planned-step.ts";

const SHORT_LINE = 4096;

/** Checks a script's steps, and reads them for the player of one side. */
export class StepPlanner {
  /** The line of the last step that was read. */
  lastLine = 1;
  /** Whether a restart is among the steps that were read. */
  hasRestart = false;
  readonly #lines: Iterator<SourceLine, undefined>;
  readonly #side: Side;
  readonly #guard: EffectGuard;
  readonly #connection = new Connection();
  readonly #calls = { host: new Map<Json, Call>(), agent: new Map<Json, Call>() };
  readonly #raw = new LineSplitter();
  #ahead: SourceLine | undefined;
  #index = 0;
  #beat = 0;

  /** `guard` sees all that `side` will send, other than plain updates. */
  constructor(lines: Iterator<SourceLine, undefined>, side: Side, guard: EffectGuard) {
    this.#lines = lines;
    this.#side = side;
    this.#guard = guard;
    this.#advance();
  }

  read(): PlannedStep | undefined {
    const place = this.#advance();
    if (!place) return undefined;
    const { line } = place;
    // A short line is a view into the block that it was read with, and would keep all of that alive while it waits.
    const text = place.text.length < SHORT_LINE ? ` ${place.text}`.trimStart() : place.text;
    const step = toStep(parseObject(text, place), place);
    // This refuses an unknown placeholder.
    splitText(text, place);
    const index = this.#index++;
    const planned: PlannedStep = {
      index,
      line,
      size: text.length,
      text,
      awaited: false,
      essential: false,
      done: false,
      next: undefined,
    };
    if (this.#side === "agent" && "agent" in step && isPlainUpdate(step)) this.#readRun(planned, step.agent);
    else if ("host" in step || "agent" in step) this.#readMessage(planned, place);
    else this.#readOther(planned, step, place);
    if (!this.#ahead || endsProcess(planned)) this.#unwrap(this.#raw.end(), place);
    return planned;
  }

  #advance(): SourceLine | undefined {
    const place = this.#ahead;
    if (place) this.lastLine = place.line;
    this.#ahead = this.#lines.next().value;
    return place;
  }

  #readRun(planned: PlannedStep, message: Message): void {
    const run = new ChunkRun(planned.text, message.jsonrpc !== undefined);
    while (run.add(this.#ahead?.text)) this.#advance();
    planned.run = run;
    planned.size = run.size;
    planned.session = this.#connection.read("agent", message).session?.id;
  }

  #readMessage(planned: PlannedStep, place: SourceLine): void {
    const step = toStep(parseExact(planned.text) as JsonObject, place) as Step & Record<Side, Message>;
    const from = "host" in step ? "host" : "agent";
    const frame = this.#connection.observe(from, step[from], planned.line);
    const { kind, message } = frame;
    const answers = kind === "response" || frame.ends.length > 0;
    planned.step = step;
    planned.message = message;
    planned.kind = kind;
    planned.method = frame.method;
    planned.updateKind = frame.updateKind;
    planned.session = frame.session?.id;
    planned.awaited = from !== this.#side;
    planned.beat = answers && !planned.awaited ? this.#beat++ : this.#beat;
    const isNews = from === "agent" && kind === "notification" && !answers;
    planned.soft = isNews && planned.awaited;
    planned.essential = !isNews && !planned.step.optional && !planned.step.repeat;
    this.#link(planned, frame);
    if (!planned.awaited) this.#guard.read(message, place);
  }

  #link(planned: PlannedStep, { from, kind, method, message, body }: Frame): void {
    const [own, others] = [this.#calls[from], this.#calls[otherSide(from)]];
    if (kind === "request") own.set(keyOf(message.id), { session: planned.session, options: asArray(body.options) });
    if (message.id !== undefined) planned.call = (kind === "response" ? others : own).get(keyOf(message.id));
    if (planned.call && createsSession(method)) planned.call.session = planned.session;
    if (body.requestId === undefined) return;
    if (method === "$/cancel_request") planned.refers = own.get(keyOf(body.requestId));
    else if (method === "elicitation/create") planned.refers = others.get(keyOf(body.requestId));
  }

  #readOther(planned: PlannedStep, step: Step, place: SourceLine): void {
    planned.step = step;
    planned.awaited = actorOf(step) === otherSide(this.#side);
    planned.essential = "raw" in step || (planned.awaited && "exit" in step);
    this.hasRestart ||= "restart" in step;
    if (!("raw" in step)) {
      this.#connection.take(entryOfStep(step));
      return;
    }
    const bytes = Buffer.from(step.raw, "base64");
    // A blank line is no message, and a live agent's stray output is left to whoever compares the two conversations.
    if (planned.awaited) planned.done = this.#side === "host" || !bytes.toString().trim();
    else {
      this.#guard.readRaw(bytes, place);
      planned.carries = this.#unwrap(this.#raw.push(bytes), place);
    }
  }

  #unwrap(complete: Line[], place: SourceLine): Message[] {
    const messages = complete.flatMap(messagesIn);
    for (const message of messages) this.#guard.read(message, place);
    return messages;
  }
}

function actorOf(step: Step): Side | undefined {
  if ("raw" in step) return step.from ?? "agent";
  if ("restart" in step) return "host";
  return "exit" in step ? "agent" : undefined;
}

function isPlainUpdate(step: { agent: Message }): boolean {
  if (Object.keys(step).length > 1) return false;
  // Any other key could be a placeholder that turns the line into a request, and a run goes out unparsed.
  const { method, jsonrpc, params, ...others } = step.agent;
  if (Object.keys(others).length > 0) return false;
  if (method !== "session/update" || jsonrpc === null || !isObject(params)) return false;
  return isObject(params.update) && params.update.sessionUpdate !== "state_update";
}

/** The message on a line, or those of a batch. */
function messagesIn(line: Line): Message[] {
  const wrapped = typeof line === "string" ? parseMessage(`{"all":${line}}`, parseExact) : undefined;
  return [wrapped?.all].flat().filter(isObject);
}
