import { redactedEntries } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Entry } from "../wire/entry.ts";
import { parseExact, stringifyExact } from "../wire/exact-json.ts";
import { asObject, asString, type Json, type JsonObject } from "../wire/json.ts";
import { OVERSIZE } from "../wire/lines.ts";
import { groupBy } from "../wire/maps.ts";
import { readConversation, readHeader } from "./conversation.ts";
import { contentLines, parseObject, type Source } from "./source.ts";
import { stepOf } from "./steps.ts";

/**
 * A recording, a script or a capture without its secrets. All else stays as it is written, and on its own line. The
 * chunks of a streamed secret are joined in the first of them, which takes their notes; their own lines are left blank.
 */
export function redactedSource(source: Source, redactor: Redactor): { file: string; lines: string[] } {
  const own = redactor.branch();
  const entries = [...readConversation(source, { exact: "spelt" }).entries];
  const before = groupBy(entries, ({ line }) => line);
  const after = groupBy(redactedEntries(entries, own), ({ line }) => line);
  const isChanged = (line: number): boolean => spelt(before.get(line)) !== spelt(after.get(line));
  const places = [...contentLines(source)];
  const header = readHeader(source) && places.shift();
  const values = new Map(places.map((place) => [place.line, parseObject(place.text, place, parseExact)]));
  const changed: Changes = header ? redactedSteps(values, after, isChanged, own) : new Map();
  const lines: string[] = [];
  if (header) lines[header.line - 1] = own.text(header.text);
  for (const { line, text } of places) {
    if (!header && isChanged(line)) changed.set(line, captureLine(values.get(line), after.get(line)?.at(-1)));
    const value = changed.get(line);
    lines[line - 1] = value ? stringifyExact(value) : changed.has(line) ? "" : text;
  }
  return { file: source.file, lines: Array.from(lines, (text = "") => text) };
}

/** What becomes of the lines that change. One that goes has no value. */
type Changes = Map<number, JsonObject | undefined>;

function redactedSteps(
  steps: Map<number, JsonObject>,
  after: Map<number, Entry[]>,
  isChanged: (line: number) => boolean,
  redactor: Redactor,
): Changes {
  const changes: Changes = new Map();
  let kept = 0;
  const current = (line: number): JsonObject => changes.get(line) ?? (steps.get(line) as JsonObject);
  for (const [line, step] of steps) {
    const note = asString(step.note) && redactor.text(step.note as string);
    const entry = after.get(line)?.find(({ kind }) => kind === "message" || kind === "stderr");
    if (isChanged(line) && ("host" in step || "agent" in step || "stderr" in step)) {
      if (!entry) {
        changes.set(line, undefined);
        if (note) changes.set(kept, { ...current(kept), note: [current(kept).note, note].filter(Boolean).join(" ") });
        continue;
      }
      if (entry.kind === "stderr") changes.set(line, { ...step, stderr: entry.text });
      if (entry.kind === "message")
        changes.set(line, { ...step, [entry.from]: asStep(entry.message, step[entry.from]) });
    }
    if (note !== step.note) changes.set(line, { ...current(line), note });
    kept = line;
  }
  const isFromRaw = (line: number): boolean => !["host", "agent", "stderr"].some((key) => key in current(line));
  const last = [...steps.keys()].at(-1);
  if ([...steps.keys()].some((line) => isChanged(line) && (isFromRaw(line) || line === last))) {
    for (const [line, bytes] of rawBytes(steps, after))
      changes.set(line, { ...current(line), raw: Buffer.concat(bytes).toString("base64") });
  }
  return changes;
}

/** Reading supplies or drops `jsonrpc`, so it is put back as the step had it. */
function asStep(message: JsonObject, written: Json | undefined): JsonObject {
  const { jsonrpc: _, ...rest } = message;
  const { jsonrpc } = asObject(written);
  return { jsonrpc, ...rest };
}

/** Raw steps cut lines anywhere, so each line goes whole into the step that ended it. */
function rawBytes(steps: Map<number, JsonObject>, after: Map<number, Entry[]>): Map<number, Buffer[]> {
  const bytes = new Map<number, Buffer[]>();
  const latest: Record<string, Buffer[]> = {};
  for (const [line, step] of steps) {
    if ("raw" in step) {
      const own: Buffer[] = [];
      bytes.set(line, own);
      latest[String(step.from ?? "agent")] = own;
    }
    for (const entry of after.get(line) ?? []) {
      if (entry.kind === "noise" || (entry.kind === "message" && "raw" in step))
        latest[entry.from]?.push(bytesOf(entry), Buffer.from(entry.kind === "noise" && entry.unterminated ? "" : "\n"));
    }
  }
  return bytes;
}

/** A capture's line as it was `written`, with what is left of its entry. */
function captureLine(written: JsonObject | undefined, entry: Entry | undefined): JsonObject | undefined {
  const bytes = entry && bytesOf(entry);
  return bytes && { ...written, line: bytes.toString(), base64: written?.base64 && bytes.toString("base64") };
}

/** An entry's line, without the newline. */
function bytesOf(entry: Entry): Buffer {
  if (entry.kind === "message") return Buffer.from(stringifyExact(entry.message));
  if (entry.kind === "stderr") return Buffer.from(entry.text.replace(/\n$/, ""));
  return Buffer.from(entry.kind === "noise" && entry.content !== OVERSIZE ? entry.content : "");
}

function spelt(entries: Entry[] = []): string {
  return stringifyExact(entries.map(stepOf));
}
