import type { Entry } from "../wire/entry.ts";
import { roundExact, stringifyExact } from "../wire/exact-json.ts";
import { InputError, type Place } from "../wire/input-error.ts";
import { isObject, type Json, type JsonObject } from "../wire/json.ts";
import { OVERSIZE, OVERSIZE_NOTE } from "../wire/lines.ts";
import type { Message, Side } from "../wire/message.ts";
import { FORMAT_VERSION, type Header, MATCH_LEVELS, type Recording, type Step } from "./format.ts";

interface StepShape {
  takes: string;
  accepts(value: Json | undefined): boolean;
}

const MESSAGE: StepShape = { takes: "a message object", accepts: isObject };
const TEXT: StepShape = { takes: "a string", accepts: (value) => typeof value === "string" };
const NUMBER: StepShape = { takes: "a number", accepts: (value) => typeof value === "number" };
const SWITCH: StepShape = { takes: "true or false", accepts: (value) => typeof value === "boolean" };

const KINDS = new Map<string, StepShape>([
  ["host", MESSAGE],
  ["agent", MESSAGE],
  ["wait", { takes: "milliseconds", accepts: (value) => typeof value === "number" && value >= 0 }],
  ["stderr", TEXT],
  ["raw", { takes: "base64", accepts: (value) => typeof value === "string" && !/[^A-Za-z0-9+/=]/.test(value) }],
  ["exit", { takes: "an exit code", accepts: Number.isInteger }],
  ["restart", { takes: "true", accepts: (value) => value === true }],
]);

/** The keys that may stand beside a step's kind, and the kinds that each goes with. */
const EXTRAS = new Map<string, StepShape & { beside?: string[] }>([
  ["note", TEXT],
  ["from", { ...oneOf(["host", "agent"]), beside: ["raw"] }],
  ["optional", { ...SWITCH, beside: ["host", "agent"] }],
  ["repeat", { ...SWITCH, beside: ["host", "agent"] }],
  ["group", { ...TEXT, beside: ["host", "agent"] }],
  ["match", { ...oneOf(MATCH_LEVELS), beside: ["host", "agent"] }],
  ["partial", { ...SWITCH, beside: ["host", "agent"] }],
  ["split", { takes: 'a size, a list of offsets or "characters"', accepts: isSplit, beside: ["host", "agent"] }],
]);

/** Other keys of a header are a later release's, or the user's own. */
const HEADER_FIELDS: Record<Exclude<keyof Header, "acpReplay">, StepShape> = {
  protocol: NUMBER,
  source: TEXT,
  normaliser: NUMBER,
  migratedFrom: NUMBER,
  agent: {
    takes: "a name and a version, as strings",
    accepts: (value) =>
      isObject(value) && [value.name, value.version].every((it) => it === undefined || TEXT.accepts(it)),
  },
  pin: TEXT,
  pinChosen: SWITCH,
  vendor: TEXT,
  description: TEXT,
  dialect: TEXT,
  tools: { takes: "a list of strings", accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts) },
  masks: { takes: "a list of patterns", accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts) },
  transport: { takes: '"http"', accepts: (value) => value === "http" },
  seed: NUMBER,
  rerun: TEXT,
};

/** Checks that a parsed line is a step. */
export function toStep(value: JsonObject, place: Place): Step {
  const keys = Object.keys(value);
  // Nearly every step is a message alone.
  if (keys.length === 1 && isObject(value.agent ?? value.host)) return value as Step;
  const kind = keys.find((key) => KINDS.has(key));
  if (!kind) throw new InputError(`this is not a step. A step has one of: ${[...KINDS.keys()].join(", ")}.`, place);
  for (const key of keys) {
    const shape = key === kind ? KINDS.get(key) : extraShape(key, kind, place);
    // Only in a message does a number keep its spelling.
    const given = value[key] as Json;
    if (shape !== MESSAGE) value[key] = Array.isArray(given) ? given.map(roundExact) : roundExact(given);
    if (shape && !shape.accepts(value[key])) throw new InputError(`"${key}" takes ${shape.takes}.`, place);
  }
  return value as Step;
}

function extraShape(key: string, kind: string, place: Place): StepShape {
  const allowed = [...EXTRAS].filter(([, { beside }]) => beside?.includes(kind) ?? true);
  const shape = allowed.find(([name]) => name === key)?.[1];
  if (shape) return shape;
  const names = allowed.map(([name]) => name).join(", ");
  throw new InputError(`${JSON.stringify(key)} cannot stand beside "${kind}". Only these can: ${names}.`, place);
}

function oneOf(words: readonly string[]): StepShape {
  return { takes: `one of ${words.join(", ")}`, accepts: (value) => words.includes(value as string) };
}

function isSplit(value: Json | undefined): boolean {
  const isCount = (item: unknown): boolean => Number.isInteger(item) && (item as number) > 0;
  return value === "characters" || (Array.isArray(value) ? value.every(isCount) : isCount(value));
}

/** Checks that a parsed first line is a header which this release can read. */
export function toHeader(value: JsonObject, place: Place): Header {
  const version = value.acpReplay;
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) {
    throw new InputError(`a recording starts with a header, such as {"acpReplay":${FORMAT_VERSION}}.`, place);
  }
  if (version > FORMAT_VERSION) {
    const cause = `this file has format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade acp-replay.`;
    throw new InputError(cause, place);
  }
  for (const [key, { takes, accepts }] of Object.entries(HEADER_FIELDS)) {
    if (value[key] !== undefined && !accepts(value[key])) throw new InputError(`"${key}" takes ${takes}.`, place);
  }
  return value as unknown as Header;
}

export function messageStep(from: Side, message: Message): Step {
  return from === "host" ? { host: message } : { agent: message };
}

/** The step that holds an entry as it is. */
export function stepOf(entry: Entry): Step {
  switch (entry.kind) {
    case "message":
      return messageStep(entry.from, { jsonrpc: null, ...entry.message });
    case "noise": {
      const bytes = Buffer.from(entry.content === OVERSIZE ? OVERSIZE_NOTE : entry.content);
      const raw = Buffer.concat([bytes, Buffer.from(entry.unterminated ? "" : "\n")]).toString("base64");
      return entry.from === "host" ? { raw, from: "host" } : { raw };
    }
    case "stderr":
      return { stderr: entry.text };
    case "exit":
      return { exit: entry.code };
    case "wait":
      return { wait: entry.ms };
    case "restart":
      return { restart: true };
  }
}

/** The entry for a step as it is written. Raw bytes count as noise, whatever lines they hold. */
export function entryOfStep(step: Step, line = 0): Entry {
  if ("agent" in step) return { kind: "message", from: "agent", message: step.agent, line };
  if ("host" in step) return { kind: "message", from: "host", message: step.host, line };
  if ("wait" in step) return { kind: "wait", ms: step.wait, line };
  if ("stderr" in step) return { kind: "stderr", text: step.stderr, line };
  if ("raw" in step)
    return { kind: "noise", from: step.from ?? "agent", content: Buffer.from(step.raw, "base64"), line };
  return "exit" in step ? { kind: "exit", code: step.exit, line } : { kind: "restart", line };
}

/** A recording as the text of its file. */
export function formatRecording({ header, steps }: Recording): string {
  return `${[header, ...steps].map((line) => stringifyExact(line)).join("\n")}\n`;
}
