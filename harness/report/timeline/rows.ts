import { Connection, type Frame } from "../../protocol/connection.ts";
import { EventReader, type SessionEvent } from "../../protocol/events.ts";
import type { Request, Session } from "../../protocol/session.ts";
import type { Entry } from "../../wire/entry.ts";
import { asString } from "../../wire/json.ts";
import { type Line, OVERSIZE } from "../../wire/lines.ts";
import { describe } from "./describe.ts";
import type { Row } from "./row.ts";
import { updateTool } from "./tool.ts";

type Speech = Extract<SessionEvent, { type: "text" | "thought" | "history" }>;

/** Gathers entries into rows: chunks are joined, a tool call keeps one row, and requests meet their responses. */
export class RowBuilder {
  readonly rows: Row[] = [];
  /** Who spoke last. The connection forgets that at an exit, and a line may still cross one. */
  peers: Pick<Connection, "host" | "agent" | "version"> = { host: undefined, agent: undefined, version: 1 };
  readonly #connection = new Connection();
  readonly #events = new EventReader(this.#connection);
  readonly #requests = new WeakMap<Request, number>();
  readonly #tools = new WeakMap<Session, Map<string, Row>>();
  /** The row that more chunks of the same message, or more log lines, would extend. */
  #open: { key: string; row: Row } | undefined;

  /** Takes in an entry, and returns the row that shows it. */
  push(entry: Entry): Row {
    const row = entry.kind === "message" ? this.#message(entry) : this.#process(entry);
    row.lines.push(entry.line);
    return row;
  }

  #message(entry: Entry & { kind: "message" }): Row {
    const frame = this.#connection.take(entry);
    const { host, agent, version } = this.#connection;
    if (host || agent) this.peers = { host, agent, version };
    const [event] = this.#events.read(frame);
    const turn = frame.turn && frame.turn.index + 1;
    if (event?.type === "text" || event?.type === "thought" || event?.type === "history") {
      return this.#speech(event, frame, turn);
    }
    const tool = this.#tool(frame, turn);
    if (tool) return tool;
    const row = this.#add({ from: frame.from, ...describe(frame, event), turn, lines: [] });
    if (frame.request) this.#pair(row, frame.request, frame.kind === "request");
    return row;
  }

  #speech(event: Speech, { session, update }: Frame, turn: number | undefined): Row {
    const label = event.type === "history" ? `history: ${event.speaker}` : event.type;
    const key = `${label} ${session?.id} ${asString(update?.messageId)}`;
    const row = this.#extend(key, { kind: event.type === "thought" ? "thought" : "text", label, turn });
    row.text = ("replaces" in event ? "" : (row.text ?? "")) + event.text;
    return row;
  }

  #tool(frame: Frame, turn: number | undefined): Row | undefined {
    const { session, update, updateKind } = frame;
    const call = updateKind?.startsWith("tool_call") && session?.toolCalls.get(asString(update?.toolCallId) ?? "");
    if (!session || !call) return undefined;
    const rows = this.#tools.get(session) ?? new Map<string, Row>();
    // Some agents use an id again, which must not hide the earlier call.
    const known = updateKind === "tool_call" && rows.get(call.id)?.turn !== turn ? undefined : rows.get(call.id);
    const row = known ?? this.#add({ from: "agent", kind: "tool", label: "tool", turn, lines: [] });
    this.#tools.set(session, rows.set(call.id, row));
    updateTool(row, call, frame);
    return row;
  }

  #pair(row: Row, request: Request, asks: boolean): void {
    const index = this.rows.length - 1;
    row.role = asks ? "open" : "response";
    if (asks) this.#requests.set(request, index);
    else {
      row.pair = this.#requests.get(request) as number;
      Object.assign(this.rows[row.pair] as Row, { role: "request", pair: index });
    }
  }

  #process(entry: Exclude<Entry, { kind: "message" }>): Row {
    this.#connection.take(entry);
    const row: Row = { from: "agent", kind: "process", label: entry.kind, lines: [] };
    switch (entry.kind) {
      case "stderr": {
        const log = this.#extend("stderr", { kind: "process", label: "stderr" });
        log.text = (log.text ?? "") + entry.text;
        return log;
      }
      case "noise":
        return this.#add({ ...row, from: entry.from, label: "not a message", text: noiseText(entry.content) });
      case "exit":
        return this.#add({ ...row, summary: `code ${entry.code}`, failed: entry.code !== 0 || undefined });
      case "wait":
        return this.#add({ ...row, kind: "status", summary: `${entry.ms} ms` });
      case "restart":
        this.peers = { ...this.peers, host: undefined, agent: undefined };
        return this.#add(row);
    }
  }

  #extend(key: string, fields: Pick<Row, "kind" | "label" | "turn">): Row {
    const row = this.#open?.key === key ? this.#open.row : this.#add({ from: "agent", ...fields, lines: [] });
    this.#open = { key, row };
    return row;
  }

  #add(row: Row): Row {
    if (row.kind !== "status") this.#open = undefined;
    this.rows.push(row);
    return row;
  }
}

export function noiseText(content: Line): string {
  return content === OVERSIZE ? "(past the size limit)" : content.toString();
}
