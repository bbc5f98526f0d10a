import { stateUpdate, textChunk, turnEnd, turnFailure, updateMessage } from "../../protocol/agent-messages.ts";
import { openParams, promptCall, textBlock } from "../../protocol/host-messages.ts";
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
  const prompt = { version: protocolVersion, sessionId, id: 2 };
  const opening = protocolVersion === 1 ? [] : [answer(2, { messageId: "prompt" }), update(stateUpdate("running"))];
  const messages: Said[] = [
    request(0, "initialize", { protocolVersion }),
    answer(0, { protocolVersion }),
    request(1, "session/new", openParams("/sample/project")),
    answer(1, { sessionId }),
    request(2, ...promptCall(sessionId, [textBlock("Go on.")])),
    ...opening,
    ...says.map((said) => update(typeof said === "string" ? textChunk(said) : said)),
    ["agent", error === undefined ? turnEnd(prompt, { stopReason }) : turnFailure(prompt, error)],
    ...trailing.map(update),
  ];
  return messages.map(([from, message], index) => ({
    kind: "message",
    from,
    message: { jsonrpc: "2.0", ...message },
    line: index + 1,
  }));
}

type Said = [Side, Message];

function request(id: number, method: string, params: JsonObject): Said {
  return ["host", { id, method, params }];
}

function answer(id: number, result: JsonObject): Said {
  return ["agent", { id, result }];
}

function update(fields: JsonObject): Said {
  return ["agent", fields.method ? fields : updateMessage(sessionId, fields)];
}
