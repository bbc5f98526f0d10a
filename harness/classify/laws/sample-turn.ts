import type { Entry } from "../../wire/entry.ts";
import type { Json, JsonObject } from "../../wire/json.ts";
import type { Message, Side } from "../../wire/message.ts";

/** One turn, apart from the protocol version that spells it. */
export interface SampleTurn {
  /** A string is a chunk of agent text, and an object is any other update, or a whole message if it has a `method`. */
  says?: (string | JsonObject)[];
  /** With this the turn fails; otherwise it ends with `stopReason`, by default `end_turn`. */
  error?: Json;
  stopReason?: string;
  /** Updates that come after the turn's end. */
  trailing?: JsonObject[];
}

const sessionId = "sample-session";

/** A conversation that holds just this turn. */
export function sampleTurn(turn: SampleTurn, protocolVersion: 1 | 2 = 1): Entry[] {
  const { says = [], error, stopReason = "end_turn", trailing = [] } = turn;
  const isV1 = protocolVersion === 1;
  const failed = error !== undefined;
  const opening: Said[] = isV1 ? [] : [answer(2, { messageId: "prompt" }), update({ ...STATE, state: "running" })];
  const end: Said = isV1
    ? ["agent", { id: 2, ...(failed ? { error } : { result: { stopReason } }) }]
    : update({ ...STATE, state: "idle", ...(failed ? { stopReason: "error", error } : { stopReason }) });
  const messages: Said[] = [
    ["host", { id: 0, method: "initialize", params: { protocolVersion } }],
    answer(0, { protocolVersion }),
    ["host", { id: 1, method: "session/new", params: { cwd: "/sample/project", mcpServers: [] } }],
    answer(1, { sessionId }),
    ["host", { id: 2, method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text: "Go on." }] } }],
    ...opening,
    ...says.map((said) => update(typeof said === "string" ? chunk(said) : said)),
    end,
    ...trailing.map(update),
  ];
  return messages.map(([from, message], index) => ({
    kind: "message",
    from,
    message: { jsonrpc: "2.0", ...message },
    line: index + 1,
  }));
}

export function chunk(text: string, sessionUpdate = "agent_message_chunk"): JsonObject {
  return { sessionUpdate, content: { type: "text", text } };
}

type Said = [Side, Message];

const STATE = { sessionUpdate: "state_update" };

function answer(id: number, result: JsonObject): Said {
  return ["agent", { id, result }];
}

function update(fields: JsonObject): Said {
  return ["agent", fields.method ? fields : { method: "session/update", params: { sessionId, update: fields } }];
}
