import type { Json, JsonObject } from "../wire/json.ts";
import type { Fault } from "./scenario.ts";

/** One model API's wire format. */
export interface ModelApi {
  name: string;
  /** Matches the path of the endpoint that generates a reply. */
  path: RegExp;
  read(body: JsonObject, url: URL): ModelRequest;
  /** The data of a streamed reply's events. A hold or a cut falls between the two parts. */
  stream(reply: Reply): { opening: Json[]; closing: Json[] };
  /** Whether each event is announced by an `event:` line that holds its `type`. */
  namesEvents: boolean;
  /** The body of a reply that is not streamed. */
  whole(reply: Reply): Json;
  faults: Record<Fault, HttpError>;
  /** The endpoint that counts a request's tokens, and its answer. */
  counter?: { path: RegExp; body: Json };
}

/** What a request says, whichever API it came through. */
export interface ModelRequest {
  model: string;
  streamed: boolean;
  system: string;
  /** The conversation so far. The role of a tool's result is `tool`. */
  messages: { role: "user" | "assistant" | "tool"; text: string }[];
  tools: { name: string; parameters: string[] }[];
  /** The properties of the JSON object that the reply has to be, if any. */
  outputKeys: string[];
}

/** A step, made ready for one request. */
export interface Reply {
  /** Differs between the replies of one conversation, and not between runs. Ids are made from it. */
  number: number;
  model: string;
  thought: string | undefined;
  text: string[];
  call: { name: string; input: JsonObject } | undefined;
  finish: "done" | "tool" | "max_tokens" | "refusal";
}

export interface HttpError {
  status: number;
  headers?: Record<string, string>;
  body: Json;
}

/** The token counts of every reply. */
export const USAGE = { input: 10, output: 5, total: 15 };
