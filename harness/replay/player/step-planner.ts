import { Connection, type Frame, keyOf } from "../../protocol/connection.ts";
import { createsSession } from "../../protocol/versions.ts";
import type { Modifiers, Step } from "../../recording/format.ts";
import { sampleValue, splitText } from "../../recording/placeholders.ts";
import { parseObject, type SourceLine } from "../../recording/source.ts";
import { entryOfStep, toStep } from "../../recording/steps.ts";
import { parseExact } from "../../wire/exact-json.ts";
import { asArray, asObject, isObject, type Json, type JsonObject } from "../../wire/json.ts";
import { type Line, LineSplitter } from "../../wire/lines.ts";
import { type Message, otherSide, parseMessage, type Side } from "../../wire/message.ts";
import { ChunkRun, type UnparsedUpdates } from "./chunk-run.ts";
import type { EffectGuard } from "./effects.ts";
import { FileHistory } from "./file-history.ts";
import { filledStretches, LongUpdate, readLongLine } from "./long-update.ts";
import { endsProcess, type PlannedStep, type ScriptedCall } from "./planned-step.ts";

const SHORT_LINE = 4096;
const CARRIAGE_RETURN = 13;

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
  readonly #calls = { host: new Map<Json, ScriptedCall>(), agent: new Map<Json, ScriptedCall>() };
  readonly #files = new FileHistory();
  readonly #raw = new LineSplitter();
  #ahead: SourceLine | undefined;
  /** Of the step that is being planned. */
  #index = -1;
  #round = 0;

  /** `guard` sees all that `side` will send, other than plain updates. */
  constructor(lines: Iterator<SourceLine, undefined>, side: Side, guard: EffectGuard) {
    this.#lines = lines;
    this.#side = side;
    this.#guard = guard;
    this.#advance();
  }

  read(): PlannedStep | undefined {
    for (let place = this.#advance(); place; place = this.#advance()) {
      const step = this.#planLong(place) ?? this.#plan({ file: place.file, line: place.line, text: place.text });
      if (!this.#ahead || (step && endsProcess(step))) this.#unwrap(this.#raw.end(), place);
      if (step) return step;
    }
    return undefined;
  }

  /** Gives nothing unless the line came as bytes and is a sound, plain update. `#plan` words whatever is wrong. */
  #planLong(place: SourceLine): PlannedStep | undefined {
    if (!place.bytes || this.#side !== "agent") return undefined;
    const line = readLongLine(place.bytes.subarray(0, place.bytes.at(-1) === CARRIAGE_RETURN ? -1 : undefined));
    if (!line?.outline.startsWith("{") || !line.outline.endsWith("}")) return undefined;
    const written = parseMessage(line.outline);
    if (!written || !isObject(written.agent) || !isPlainUpdate(written as { agent: Message })) return undefined;
    const { agent } = written;
    // The outline may have lost a long id.
    if (asObject(agent.params).sessionId === "") return undefined;
    // This refuses an unknown placeholder.
    filledStretches(line, sampleValue, place);
    this.#index++;
    return this.#unparsed(new LongUpdate(line, agent.jsonrpc !== undefined), line.outline, agent, place);
  }

  /** Gives nothing for a step that neither side is held to. */
  #plan(place: SourceLine): PlannedStep | undefined {
    // A short line is a view into the block that it was read with, and would keep all of that alive while it waits.
    const text = place.text.length < SHORT_LINE ? ` ${place.text}`.trimStart() : place.text;
    const written = toStep(parseObject(text, place), place);
    // This refuses an unknown placeholder.
    splitText(text, place);
    this.#index++;
    if (this.#side === "agent" && "agent" in written && isPlainUpdate(written))
      return this.#planRun(text, written.agent, place);
    if ("host" in written || "agent" in written) return this.#planMessage(text, place);
    return this.#planOther(text, written, place);
  }

  #advance(): SourceLine | undefined {
    const place = this.#ahead;
    if (place) this.lastLine = place.line;
    this.#ahead = this.#lines.next().value;
    return place;
  }

  #planRun(text: string, first: Message, place: SourceLine): PlannedStep {
    const run = new ChunkRun(text, first.jsonrpc !== undefined);
    while (run.add(this.#ahead?.bytes ? undefined : this.#ahead?.text)) this.#advance();
    return this.#unparsed(run, text, first, place);
  }

  #unparsed(run: UnparsedUpdates, text: string, first: Message, { line }: SourceLine): PlannedStep {
    const session = this.#connection.read("agent", first).session?.id;
    return { index: this.#index, line, text, awaited: false, essential: false, session, run };
  }

  #planMessage(text: string, place: SourceLine): PlannedStep {
    const written = toStep(parseExact(text) as JsonObject, place) as Step & Modifiers & Record<Side, Message>;
    const from = "host" in written ? "host" : "agent";
    const frame = this.#connection.observe(from, written[from], place.line);
    const { kind, message, method, updateKind } = frame;
    const awaited = from !== this.#side;
    const answers = kind === "response" || frame.ends.length > 0;
    const isNews = from === "agent" && kind === "notification" && !answers;
    if (!awaited) this.#guard.read(message, place);
    return {
      index: this.#index,
      line: place.line,
      text,
      awaited,
      essential: !isNews && !written.optional && !written.repeat,
      session: frame.session?.id,
      written,
      message,
      kind,
      method,
      updateKind,
      call: this.#callOf(frame),
      namedCall: this.#callNamedBy(frame),
      round: answers && !awaited ? this.#round++ : this.#round,
      changed: awaited ? this.#files.take(frame) : undefined,
      soft: isNews && awaited,
    };
  }

  #callOf({ from, kind, method, message, body, session }: Frame): ScriptedCall | undefined {
    if (message.id === undefined) return undefined;
    const calls = this.#calls[kind === "response" ? otherSide(from) : from];
    if (kind === "request") calls.set(keyOf(message.id), { session: session?.id, options: asArray(body.options) });
    const call = calls.get(keyOf(message.id));
    // Only the response tells which session a request creates.
    if (call && createsSession(method)) call.session = session?.id;
    return call;
  }

  #callNamedBy({ from, method, body: { requestId } }: Frame): ScriptedCall | undefined {
    if (requestId === undefined) return undefined;
    if (method === "$/cancel_request") return this.#calls[from].get(keyOf(requestId));
    return method === "elicitation/create" ? this.#calls[otherSide(from)].get(keyOf(requestId)) : undefined;
  }

  #planOther(text: string, written: Step, place: SourceLine): PlannedStep | undefined {
    const awaited = actorOf(written) === otherSide(this.#side);
    const essential = "raw" in written || (awaited && "exit" in written);
    const step = { index: this.#index, line: place.line, text, awaited, essential, written };
    this.hasRestart ||= "restart" in written;
    if (!("raw" in written)) {
      this.#connection.take(entryOfStep(written));
      return step;
    }
    const bytes = Buffer.from(written.raw, "base64");
    // A blank line is no message, and a live agent's stray output is left to whoever compares the two conversations.
    if (awaited) return this.#side === "host" || !bytes.toString().trim() ? undefined : step;
    this.#guard.readRaw(bytes, place);
    return { ...step, carries: this.#unwrap(this.#raw.push(bytes), place) };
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
