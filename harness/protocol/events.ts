import { asObject, asObjects, asString, type Json, type JsonObject } from "../wire/json.ts";
import type { Connection, Frame } from "./connection.ts";
import type { Session } from "./session.ts";
import {
  configValuesOf,
  createsSession,
  type ProtocolVersion,
  reopensSession,
  type Speaker,
  speakerOf,
  textOf,
  toolCallOf,
} from "./versions.ts";

/** A session is open. `nativeSessionId` is the agent's own id, the one to resume. */
export interface SessionStart {
  type: "session_start";
  nativeSessionId: string;
  resumed: boolean;
  protocol: ProtocolVersion;
  agent: { name?: string | undefined; version?: string | undefined };
  mode?: string | undefined;
  modes: string[];
}

/** Something that the agent waits to be told: whether it may act, or the values of a form. */
export type Question = { type: "question"; title: string } & (
  | {
      kind: "permission";
      toolCallId?: string | undefined;
      /** What the tool would be given, or the command that would run. */
      input?: Json | undefined;
      /** The files that the tool call names, where the host has gathered them. */
      paths?: string[] | undefined;
      options: { id: string; name: string; kind: string }[];
    }
  | { kind: "elicitation"; schema?: Json | undefined; url?: string | undefined }
);

/** What a conversation means, in the same words for v1 and v2. */
export type SessionEvent =
  | SessionStart
  | Question
  | { type: "prompt"; text: string }
  /** More text. With `replaces`, it stands for all that the message said before. */
  | { type: "text" | "thought"; text: string; messageId?: string | undefined; replaces?: true }
  /** Text that a load or a resume replays. It is no part of any turn. */
  | { type: "history"; speaker: Speaker; text: string }
  /** A tool call after an update. `input` and `output` appear on the update that brought them. */
  | {
      type: "tool_call";
      id: string;
      status: string;
      title?: string | undefined;
      kind?: string | undefined;
      input?: Json | undefined;
      output?: string | undefined;
      /** `output` follows the output before it, and does not replace it. */
      appends?: true;
    }
  | { type: "plan"; entries: { content: string; status: string }[]; markdown?: string | undefined }
  /** The host's reply to a question: `selected` or `cancelled`, or for a form `accept`, `decline` or `cancel`. */
  | { type: "answer"; title: string; action: string; optionId?: string | undefined; content?: Json | undefined }
  | { type: "mode"; mode: string }
  | { type: "commands"; names: string[] }
  | { type: "usage"; used?: Json | undefined; size?: Json | undefined; cost?: Json | undefined }
  | { type: "notice"; severity: string; text: string };

/** Turns frames into events. Give it each frame right after the connection has observed it. */
export class EventReader {
  readonly #connection: Connection;
  readonly #modes = new WeakMap<Session, string | undefined>();
  /** v2 may send a message whole after its chunks, so this turn's messages are kept to tell what is new. */
  readonly #said = new Map<string, string>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  read(frame: Frame): SessionEvent[] {
    const events = frame.update ? this.#update(frame, frame.update) : this.#call(frame);
    const { session } = frame;
    if (session?.established && session.currentModeId !== this.#modes.get(session)) {
      this.#modes.set(session, session.currentModeId);
      if (session.currentModeId !== undefined) events.push({ type: "mode", mode: session.currentModeId });
    }
    return events;
  }

  #call({ from, kind, method, body, message, request, session }: Frame): SessionEvent[] {
    if (kind === "request" && from === "host" && method === "session/prompt") {
      this.#said.clear();
      return [{ type: "prompt", text: textOf(body.prompt) }];
    }
    const question = request?.from === "agent" ? questionOf(request.method, request.params, session) : undefined;
    if (question) return [kind === "request" ? question : answerOf(question, body)];
    const opens = createsSession(method) || reopensSession(method);
    if (!opens || kind !== "response" || message.error !== undefined || !session) return [];
    this.#modes.set(session, session.currentModeId);
    const { version: protocol, agent } = this.#connection;
    const start: SessionStart = {
      type: "session_start",
      nativeSessionId: session.id,
      resumed: reopensSession(method),
      protocol,
      agent: { name: agent?.name, version: agent?.version },
      mode: session.currentModeId,
      modes: modesOf(session),
    };
    return body.availableCommands ? [start, commandsOf(body)] : [start];
  }

  #update({ updateKind, session }: Frame, update: JsonObject): SessionEvent[] {
    const speaker = speakerOf(updateKind);
    if (speaker) {
      const text = textOf(update.content);
      if (session?.replaying) return text ? [{ type: "history", speaker, text }] : [];
      if (speaker === "user" || update.content === undefined) return [];
      const whole = !updateKind?.endsWith("_chunk");
      return this.#speech(speaker === "agent" ? "text" : "thought", text, asString(update.messageId), whole);
    }
    if (updateKind === "available_commands_update") return [commandsOf(update)];
    if (session?.replaying) return [];
    switch (updateKind) {
      case "tool_call":
      case "tool_call_update":
      case "tool_call_content_chunk": {
        const call = session?.toolCalls.get(asString(update.toolCallId) ?? "");
        if (!call) return [];
        const { id, status, title, kind } = call;
        const output = textOf([update.content ?? []].flat().map((item) => asObject(item).content ?? null));
        const news = { input: update.rawInput, output: output || undefined };
        const appends = updateKind === "tool_call_content_chunk" && ({ appends: true } as const);
        return [{ type: "tool_call", id, status, title, kind, ...news, ...appends }];
      }
      case "plan":
      case "plan_update": {
        const plan = updateKind === "plan" ? update : asObject(update.plan);
        const entries = asObjects(plan.entries).map((entry) => ({
          content: wordsOf(entry.content),
          status: wordsOf(entry.status),
        }));
        return [{ type: "plan", entries, markdown: asString(plan.content) }];
      }
      case "usage_update":
        return [{ type: "usage", used: update.used, size: update.size, cost: update.cost }];
      case "notice": {
        const text = [update.title, update.description].map(wordsOf).filter(Boolean).join(": ");
        return [{ type: "notice", severity: wordsOf(update.severity), text }];
      }
      default:
        return [];
    }
  }

  #speech(type: "text" | "thought", text: string, messageId: string | undefined, whole: boolean): SessionEvent[] {
    let fresh = text;
    if (this.#connection.version === 2 && messageId !== undefined) {
      const key = `${type} ${messageId}`;
      const before = this.#said.get(key) ?? "";
      this.#said.set(key, whole ? text : before + text);
      if (whole && !text.startsWith(before)) return [{ type, text, messageId, replaces: true }];
      if (whole) fresh = text.slice(before.length);
    }
    return fresh ? [{ type, text: fresh, messageId }] : [];
  }
}

/** The modes that a session offers: those of its mode option, or else its v1 `modes`. */
export function modesOf(session: Session): string[] {
  const option = session.modeOption;
  return option ? configValuesOf(option) : (session.modeIds ?? []);
}

/** The question that an agent's request asks, if it asks one. */
export function questionOf(method: string, params: JsonObject, session: Session | undefined): Question | undefined {
  if (method === "elicitation/create") {
    const { message, requestedSchema: schema, url } = params;
    return { type: "question", kind: "elicitation", title: wordsOf(message), schema, url: asString(url) };
  }
  if (method !== "session/request_permission") return undefined;
  const call = toolCallOf(params);
  const toolCallId = asString(call.toolCallId);
  const title = wordsOf(params.title ?? call.title ?? session?.toolCalls.get(toolCallId ?? "")?.title);
  const options = asObjects(params.options).flatMap(({ optionId, name, kind }) =>
    typeof optionId === "string" ? { id: optionId, name: wordsOf(name), kind: wordsOf(kind) } : [],
  );
  const input = call.rawInput ?? asObject(params.subject).command;
  return { type: "question", kind: "permission", title, toolCallId, input, options };
}

function answerOf({ title }: Question, result: JsonObject): SessionEvent {
  const outcome = asObject(result.outcome);
  const action = asString(outcome.outcome ?? result.action) ?? "error";
  return { type: "answer", title, action, optionId: asString(outcome.optionId), content: result.content };
}

function commandsOf({ availableCommands }: JsonObject): SessionEvent {
  return { type: "commands", names: asObjects(availableCommands).map(({ name }) => wordsOf(name)) };
}

function wordsOf(value: Json | undefined): string {
  return asString(value) ?? "";
}
