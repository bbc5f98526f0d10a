import { Connection, type Frame, keyOf } from "../protocol/connection.ts";
import { createsSession } from "../protocol/versions.ts";
import type { Modifiers, Step } from "../recording/format.ts";
import { fillJson, sampleValue } from "../recording/placeholders.ts";
import { parseObject, type SourceLine } from "../recording/source.ts";
import { toStep } from "../recording/steps.ts";
import { parseExact } from "../wire/exact-json.ts";
import { asArray, isObject, type Json } from "../wire/json.ts";
import { type Line, LineSplitter } from "../wire/lines.ts";
import { type Message, type MessageKind, otherSide, parseMessage, type Side } from "../wire/message.ts";

/** A request of the script, shared by its step and by those that name it. */
export interface Call {
  /** Its id on the wire, once it has crossed. */
  liveId?: Json;
  /** Its session, or the one that it creates. */
  session: string | undefined;
  /** The answers that a permission request offers. */
  options: Json[];
}

/** A step, with what the player needs to know of its place in the conversation. */
export interface Cue {
  /** Its position among the steps. */
  index: number;
  line: number;
  text: string;
  /** The peer must do it. */
  awaited: boolean;
  /** The script is not consumed while this is left. */
  essential: boolean;
  /** Absent for a notification that goes out as `text` has it. Most steps are such, and they are not kept parsed. */
  step: (Step & Modifiers) | undefined;
  session: string | undefined;
  message?: Message;
  kind?: MessageKind;
  /** Its own method, or for a response that of its request. */
  method?: string | undefined;
  updateKind?: string | undefined;
  call?: Call | undefined;
  /** The request that its `requestId` names. */
  refers?: Call | undefined;
  /** Awaited steps with the same beat have no answer of ours between them. */
  beat?: number;
  /** A live agent's notification, which is welcome but never required. */
  soft?: boolean;
  /** The messages that a raw step completes. */
  carries?: Message[];
  done: boolean;
  next: Cue | undefined;
}

/** Reads a script's steps for the player of `side`. `inspect` sees each message that will be sent, however wrapped. */
export function* cuesOf(
  lines: Iterable<SourceLine>,
  side: Side,
  inspect: (message: Message, place: SourceLine) => void,
): Generator<Cue> {
  const connection = new Connection();
  const calls = { host: new Map<Json, Call>(), agent: new Map<Json, Call>() };
  const raw = new LineSplitter();
  let index = 0;
  let beat = 0;
  let last: SourceLine | undefined;

  function unwrap(complete: Line[], place: SourceLine): Message[] {
    const messages = complete.flatMap(messagesIn);
    for (const message of messages) inspect(message, place);
    return messages;
  }

  function describe(cue: Cue, frame: Frame): void {
    const { from, kind, method, message, body, updateKind } = frame;
    const answers = kind === "response" || frame.ends.length > 0;
    if (kind === "request")
      calls[from].set(keyOf(message.id), { session: cue.session, options: asArray(body.options) });
    const call = calls[kind === "response" ? otherSide(from) : from].get(keyOf(message.id));
    if (call && createsSession(method)) call.session = cue.session;
    const refers = calls[method === "$/cancel_request" ? from : otherSide(from)].get(keyOf(body.requestId));
    const soft = cue.awaited && from === "agent" && kind === "notification" && !answers;
    Object.assign(cue, { message, kind, method, updateKind, beat, soft });
    if (message.id !== undefined) cue.call = call;
    if (method === "$/cancel_request" || (method === "elicitation/create" && kind === "request")) cue.refers = refers;
    const optional = soft || cue.step?.optional || cue.step?.repeat;
    cue.essential = !optional && (cue.awaited || kind !== "notification" || answers || from === "host");
    if (answers && !cue.awaited) beat++;
  }

  for (const place of lines) {
    last = place;
    const { line, text } = place;
    let step = toStep(parseObject(text, place), place);
    fillJson(text, sampleValue, place);
    const cue: Cue = {
      index: index++,
      line,
      text,
      awaited: false,
      essential: false,
      step: undefined,
      session: undefined,
      done: false,
      next: undefined,
    };
    if ("host" in step || "agent" in step) {
      const from = "host" in step ? "host" : "agent";
      const plain = side === "agent" && isPlainUpdate(step);
      if (!plain) step = parseExact(text) as Step;
      const frame = connection.observe(from, (step as Record<Side, Message>)[from], line);
      cue.session = frame.session?.id;
      if (plain) cue.text = bodyOf(text, frame.message);
      else {
        Object.assign(cue, { step, awaited: from !== side });
        if (from === side) inspect(frame.message, place);
        describe(cue, frame);
      }
    } else {
      cue.step = step;
      cue.awaited = actorOf(step) === otherSide(side);
      cue.essential = "raw" in step || (cue.awaited && "exit" in step);
      // A blank line from the peer is no message, and is not waited for.
      cue.done = cue.awaited && "raw" in step && !Buffer.from(step.raw, "base64").toString().trim();
      if ("raw" in step && !cue.awaited) cue.carries = unwrap(raw.push(Buffer.from(step.raw, "base64")), place);
      if ("exit" in step || "restart" in step) unwrap(raw.end(), place);
      if ("restart" in step) connection.restart();
    }
    yield cue;
  }
  if (last) unwrap(raw.end(), last);
}

/** The session that a step belongs to. Steps of different sessions do not wait for each other. */
export function laneOf(cue: Cue): string | undefined {
  return cue.call?.session ?? cue.session;
}

function actorOf(step: Step): Side | undefined {
  if ("raw" in step) return step.from ?? "agent";
  if ("restart" in step) return "host";
  return "exit" in step ? "agent" : undefined;
}

/** An update that changes nothing which the player tracks. */
function isPlainUpdate(step: Step): boolean {
  if (!("agent" in step) || Object.keys(step).length > 1) return false;
  const { id, method, jsonrpc, params } = step.agent;
  if (id !== undefined || method !== "session/update" || jsonrpc === null || !isObject(params)) return false;
  return isObject(params.update) && params.update.sessionUpdate !== "state_update";
}

/** The message of a step that has nothing beside it, as it goes on the wire. */
function bodyOf(text: string, { jsonrpc }: Message): string {
  const fields = text.slice(text.indexOf("{", 1) + 1, -1);
  return jsonrpc === undefined ? `{"jsonrpc":"2.0",${fields}` : `{${fields}`;
}

/** The message on a line, or those of a batch. */
function messagesIn(line: Line): Message[] {
  const wrapped = typeof line === "string" ? parseMessage(`{"all":${line}}`, parseExact) : undefined;
  return [wrapped?.all].flat().filter(isObject);
}
