import { Connection, keyOf } from "../../protocol/connection.ts";
import { parseExact } from "../../wire/exact-json.ts";
import { InputError } from "../../wire/input-error.ts";
import { asObject } from "../../wire/json.ts";
import { kindOf, type Message, type Side } from "../../wire/message.ts";
import type { Captured } from "../capture.ts";
import { contentLines, parseObject, type Source } from "../source.ts";

const AGENT_CALLS =
  /^(?:session\/(?:update|request_permission)$|fs\/|terminal\/(?!cancel)|elicitation\/)|\/status_update$/;
const HOST_CALLS = /^(?:initialize|authenticate|logout)$|^(?:session|auth|providers|tool_call|terminal|nes|document)\//;

/** Bare JSON-RPC lines of both directions. They do not say who sent them, so the protocol must. */
export function* jsonRpcLines(source: Source): Generator<Captured> {
  const connection = new Connection();
  for (const place of contentLines(source)) {
    const message = parseObject(place.text, place, parseExact);
    if (kindOf(message) === "invalid")
      throw new InputError("this is not a JSON-RPC message. Remove it, or check --from.", place);
    if (message.method === "initialize") connection.take({ kind: "restart", line: place.line });
    const from = senderOf(message, connection);
    connection.observe(from, message, place.line);
    yield { value: { from, line: place.text }, place };
  }
}

function senderOf(message: Message, connection: Connection): Side {
  const { id, method, params, result } = message;
  const { open } = connection;
  if (method === "$/cancel_request") return open.agent.has(keyOf(asObject(params).requestId)) ? "agent" : "host";
  if (typeof method === "string") {
    if (AGENT_CALLS.test(method)) return "agent";
    if (HOST_CALLS.test(method)) return "host";
    // An extension: an agent notifies at any time, but asks only while it is at work.
    return id === undefined || open.host.size > 0 || connection.openTurns().length > 0 ? "agent" : "host";
  }
  const [byHost, byAgent] = [open.host.get(keyOf(id)), open.agent.get(keyOf(id))];
  if (!byAgent || !byHost) return byAgent ? "host" : "agent";
  // Both sides wait under this id. The later request is answered first, unless the result says otherwise.
  const { stopReason, outcome } = asObject(result);
  return stopReason === undefined && (outcome !== undefined || byAgent.line > byHost.line) ? "host" : "agent";
}
