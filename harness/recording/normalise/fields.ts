import { roundExact } from "../../wire/exact-json.ts";
import type { Json } from "../../wire/json.ts";
import type { Kind } from "../placeholders.ts";
import { byKey, wordsOf } from "../rewrite.ts";

/** Whose words a part of a message holds. A date or number there is the run's own only in the first. */
export type Zone =
  | "protocol"
  /** What a tool returned: its own timing is the run's, and the rest is the user's data. */
  | "output"
  /** What a user or the model wrote. */
  | "prose"
  /** A file's content. */
  | "file";

type Role = "session" | "message" | "tool" | "terminal" | "moment" | "date" | "duration" | "pid" | "port" | "other";

const ROLES: [Role, RegExp][] = [
  // These look ahead or describe a limit. They are evidence, and stay.
  ["other", /\b(?:resets?|retry|expires?|expiry|until|window|limit|max|timeout)\b/],
  ["session", /\bsession id$/],
  ["message", /\bmessage id$/],
  ["tool", /\btool (?:call|use) id$/],
  ["terminal", /\bterminal id$/],
  ["duration", /\b(?:duration|elapsed|latency|took|ttft|uptime|(?:wall|execution|run) time)\b/],
  ["moment", /\b(?:timestamp|ts|(?:start|end|finish|complete)(?:e?d)?(?: at| time)?)(?: ms)?$/],
  ["date", /\b(?:at|time|date|now|created|updated|modified)(?: ms)?$/],
  ["pid", /\b(?:pid|pgid|ppid|process id)$/],
  ["port", /\bport$/],
];

const roleOf = byKey((key): Role => ROLES.find(([, pattern]) => pattern.test(wordsOf(key)))?.[0] ?? "other");

export const ISO_TIME = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;
const WHOLE_ISO_TIME = new RegExp(`^${ISO_TIME}$`);

/** What a field's value is, if its name says that it changes from run to run. */
export function kindOfField(key: string, given: Json, zone: Zone): Kind | undefined {
  const role = roleOf(key);
  if (role === "other" || zone === "prose" || zone === "file") return undefined;
  const value = roundExact(given);
  if (role === "moment" || role === "date") {
    if (role === "date" && zone === "output") return undefined;
    if (typeof value === "string") return WHOLE_ISO_TIME.test(value) ? "time" : undefined;
    if (typeof value !== "number" || value < 1e9) return undefined;
    return value < 1e11 ? "unixtime" : "epoch";
  }
  if (role === "duration") return typeof value === "number" ? role : undefined;
  if (role === "pid") return Number.isInteger(value) && (value as number) > 0 ? role : undefined;
  if (zone === "output") return undefined;
  if (role === "port") return Number.isInteger(value) && (value as number) >= 1024 ? role : undefined;
  return typeof value === "string" && value !== "" ? role : undefined;
}

/** Whether a field refers to an id, even where it may not introduce one. */
export function isIdField(key: string): boolean {
  const role = roleOf(key);
  return role === "session" || role === "message" || role === "tool" || role === "terminal";
}

const isOtherIdField = byKey((key) =>
  /\b(?:option|elicitation|request|response|plan|turn|thread|item|task|run|trace|span|connection) id$/.test(
    wordsOf(key),
  ),
);

/** Whether a field holds an id of some other kind that was made for this run. Fixed ones, such as `allow-once`, stay. */
export function isGeneratedId(key: string, value: string): boolean {
  return isOtherIdField(key) && /^[\w-]{8,200}$/.test(value) && /\d{10}|\d[A-Za-z]+\d|[a-f]\d+[a-f]/.test(value);
}

/** The zone of a field's value, inside `zone`. `method` is that of the message, or of the request that it answers. */
export function zoneOf(key: string, zone: Zone, method: string | undefined): Zone {
  if (key === "oldText" || key === "newText" || (key === "content" && method?.startsWith("fs/"))) return "file";
  if (zone !== "protocol") return zone;
  if (key === "rawOutput" || key === "toolResponse") return "output";
  if (key === "content") return method === "elicitation/create" ? "prose" : zone;
  return PROSE_KEYS.has(key) ? "prose" : zone;
}

const PROSE_KEYS = new Set(["rawInput", "text", "requestedSchema", "command", "output", "description", "title"]);
