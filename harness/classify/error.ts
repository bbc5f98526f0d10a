import { CODES } from "../protocol/error-codes.ts";
import { bestEffort } from "../wire/best-effort.ts";
import { asObject, asString, isObject, type Json, type JsonObject } from "../wire/json.ts";
import { type AcpDialect, type Conclusion, type FailureNotice, nameOf, type TextPattern } from "./dialect.ts";
import { plain, search } from "./patterns.ts";
import { TAIL_LENGTH } from "./text-tail.ts";

/** A rule that applied, and what it concludes. */
export interface RuleMatch {
  conclusion: Conclusion;
  rule: string;
  /** It rests on a tag or a code, which a quota meter may correct. */
  isTag?: boolean;
}

/** What an error holds, with the JSON inside its strings unpacked. */
export interface ErrorParts {
  texts: string[];
  fields: [key: string, value: Json][];
}

export interface ErrorReading extends ErrorParts {
  finding: RuleMatch | undefined;
  message: string;
}

const PROTOCOL_CODES: Record<string, Conclusion> = {
  [CODES.parse]: "invalid_request",
  [CODES.invalidRequest]: "invalid_request",
  [CODES.noMethod]: "invalid_request",
  [CODES.invalidParams]: "invalid_request",
  [CODES.login]: "auth",
  [CODES.notFound]: "invalid_request",
  [CODES.quota]: "usage_limit",
  [CODES.overloaded]: "api",
  [CODES.version]: "invalid_request",
};
const NOT_REACHED = /^(?:allowed|allowed_warning|ok|warning)$/;
const MAX_FIELDS = 200;
// What the SDK puts before the message of an exception that an agent did not handle.
const WRAPPER = /^Internal error(?:: |$)/;
const HTTP_STATUS =
  /(?:^|\b(?:status|code|error|http|failed|rejected|returned|responded with)\W{1,4}|[:\]] |[([<])([45]\d\d)(?![\w-]|[.,:]\d)/i;

/** Explains a JSON-RPC error. Wording outranks tags and codes, because agents give one tag to several causes. */
export function readError(error: Json | undefined, dialect: AcpDialect): ErrorReading {
  const { code, message, data } = isObject(error) ? error : ({ message: error } as JsonObject);
  const parts: ErrorParts = { texts: [], fields: [] };
  const unwrapped = asString(message)?.replace(WRAPPER, "");
  unpack("message", unwrapped ?? message, parts);
  unpack("data", data, parts);
  const kind = kindOf(parts, dialect);
  const worded = parts.texts.filter((text) => text !== kind || !byTag("kind", dialect.errorKinds, kind));
  if (typeof message === "string" && unwrapped !== message) worded.push(cut(message));
  const { errorTextPatterns: patterns = [], failureNotices = [] } = dialect;
  const byWording = (rules: TextPattern[], where?: "atStart"): RuleMatch | undefined => {
    const rule = rules.find(({ pattern }) => worded.some((text) => search(pattern, text, where)));
    return rule && { conclusion: rule.cause, rule: nameOf(rule) };
  };
  // A notice that only says that the API failed tells less than even a vague word inside it.
  const notices = (isVague: boolean): FailureNotice[] =>
    failureNotices.filter(({ cause }) => (cause === "api" || cause === "unknown") === isVague);
  const finding =
    byWording(patterns.filter((rule) => !rule.lastResort)) ??
    byTag("kind", dialect.errorKinds, kind) ??
    byTag("code", { ...PROTOCOL_CODES, ...dialect.errorCodes }, code) ??
    statusesOf(parts).flatMap((status) => byTag("status", dialect.errorCodes, status) ?? [])[0] ??
    byWording(notices(false), "atStart") ??
    byWording(patterns.filter((rule) => rule.lastResort)) ??
    byWording(notices(true), "atStart");
  const { details, message: inner } = asObject(data);
  const said = unwrapped || asString(details ?? inner ?? data) || asString(message);
  return { ...parts, finding, message: cut(said ?? "").trim() };
}

/** Reads text that is known to end in a failure. Real output may come before it, so the last paragraph goes first. */
export function readFailureText(text: string, dialect: AcpDialect): ErrorReading {
  const whole = plain(text).trim();
  const last = readError({ message: whole.slice(whole.lastIndexOf("\n\n") + 1) }, dialect);
  const all = last.finding ? last : readError({ message: whole }, dialect);
  return all.finding ? all : last;
}

/** Adds a value's strings and fields to `parts`. */
export function unpack(key: string, value: Json | undefined, parts: ErrorParts): void {
  if (value === undefined || value === null || parts.fields.length >= MAX_FIELDS) return;
  // A limit that still lets requests through has a reset time too, which is not this failure's.
  if (NOT_REACHED.test(asString(asObject(value).status) ?? "")) return;
  parts.fields.push([key, value]);
  if (typeof value === "object") {
    for (const [name, child] of Object.entries(value)) unpack(Array.isArray(value) ? key : name, child, parts);
  } else if (typeof value === "string" && value !== "") {
    parts.texts.push(cut(value));
    unpack(key, jsonInside(value, '"', '"') ?? jsonInside(value, "{", "}"), parts);
  }
}

function jsonInside(text: string, opening: string, closing: string): Json | undefined {
  const start = text.indexOf(opening);
  return start < 0 ? undefined : bestEffort(() => JSON.parse(text.slice(start, text.lastIndexOf(closing) + 1)))?.value;
}

function cut(text: string): string {
  return plain(text.slice(0, TAIL_LENGTH));
}

function kindOf({ fields }: ErrorParts, { errorKindMeta }: AcpDialect): string | undefined {
  const kind = fields.find(([key]) => key === errorKindMeta)?.[1];
  // An enum's variant that has fields of its own is written as an object with one key.
  if (isObject(kind)) return Object.keys(kind)[0];
  return typeof kind === "number" ? String(kind) : asString(kind);
}

export function byTag(name: string, table: AcpDialect["errorKinds"], tag: Json | undefined): RuleMatch | undefined {
  const isListed = table && (typeof tag === "string" || typeof tag === "number") && Object.hasOwn(table, tag);
  const conclusion = isListed ? table[tag] : undefined;
  return conclusion && { conclusion, rule: `${name} ${tag}`, isTag: true };
}

function statusesOf({ fields, texts }: ErrorParts): Json[] {
  const structured = fields.filter(([key]) => /(?:status|code)$/i.test(key)).map(([, value]) => value);
  return [...structured, ...texts.flatMap((text) => HTTP_STATUS.exec(text)?.[1] ?? [])];
}
