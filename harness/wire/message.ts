import { isObject, type Json, type JsonObject } from "./json.ts";
import { nestsTooDeep } from "./limits.ts";
import type { Line } from "./lines.ts";

/** A host is what the specification calls a client. */
export type Side = "host" | "agent";

/** Any JSON object that stood on a line. Nothing about it is checked, so that faults can be carried and judged. */
export interface Message extends JsonObject {
  jsonrpc?: Json;
  id?: Json;
  method?: Json;
  params?: Json;
  result?: Json;
  error?: Json;
}

export type MessageKind = "request" | "notification" | "response" | "invalid";

export function kindOf(message: Message): MessageKind {
  if (typeof message.method === "string") return message.id === undefined ? "notification" : "request";
  const answers = message.id !== undefined || message.result !== undefined || message.error !== undefined;
  return answers && message.method === undefined ? "response" : "invalid";
}

export function otherSide(side: Side): Side {
  return side === "host" ? "agent" : "host";
}

/** The message on a line, or nothing if the line is not one JSON object within the limits. */
export function parseMessage(line: Line, parse: (text: string) => unknown = JSON.parse): Message | undefined {
  if (typeof line !== "string") return undefined;
  try {
    const value = parse(line);
    return isObject(value) && !nestsTooDeep(value, line) ? value : undefined;
  } catch {
    return undefined;
  }
}
