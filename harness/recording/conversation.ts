import { type Entry, entryOf } from "../wire/entry.ts";
import { parseExact } from "../wire/exact-json.ts";
import { InputError } from "../wire/input-error.ts";
import { type Line, LineSplitter } from "../wire/lines.ts";
import { type Message, parseMessage, type Side } from "../wire/message.ts";
import { captureEntries, isCaptureLine } from "./capture.ts";
import { foreignFormatOf } from "./foreign.ts";
import type { Header } from "./format.ts";
import { fillJson, type PlaceholderValues, sampleValue } from "./placeholders.ts";
import { contentLines, parseObject, type Source } from "./source.ts";
import { entryOfStep, toHeader, toStep } from "./steps.ts";

/** A recording or a capture, as what happened in it. */
export interface Conversation {
  file: string;
  /** A capture has none. */
  header: Header | undefined;
  /** Read from the source anew on each pass, so memory does not grow with the file. */
  entries: Iterable<Entry>;
}

export interface ReadOptions {
  /**
   * By default, ids stay as `{{session.1}}`, which reads well, and other placeholders get a sample of the right type.
   * With `exact`, every placeholder is filled and numbers keep their spelling, so that the entries can be written again.
   */
  exact?: boolean;
}

const ID_KINDS = ["session", "message", "tool", "terminal", "uuid"];
const OTHER_THAN_ID = new RegExp(String.raw`\{\{(?!(?:${ID_KINDS.join("|")})\.[1-9]\d*\}\})`);

const readableValue: PlaceholderValues = (placeholder) =>
  ID_KINDS.includes(placeholder.kind) ? `{{${placeholder.name}}}` : sampleValue(placeholder);

/** Reads a recording or a capture. Another tool's log is refused with the command that imports it. */
export function readConversation(source: Source, { exact = false }: ReadOptions = {}): Conversation {
  const header = readHeader(source);
  const entries = (): Iterator<Entry> =>
    header ? recordingEntries(source, exact) : captureEntries(source, exact ? parseExact : undefined);
  return { file: source.file, header, entries: { [Symbol.iterator]: entries } };
}

/** The header of a recording, or nothing for a capture. */
export function readHeader(source: Source): Header | undefined {
  const [first] = contentLines(source);
  if (!first) throw new InputError("this file is empty. Record it again.", source);
  const value = parseMessage(first.text);
  if (value && isCaptureLine(value)) return undefined;
  const format = value?.acpReplay === undefined ? foreignFormatOf(openingOf(source)) : undefined;
  if (format) {
    const command = `acp-replay import ${source.file} --from ${format} -o NAME.acp.jsonl`;
    throw new InputError(`this is a log in the ${format} format, not a recording. Run: ${command}`, source);
  }
  return toHeader(value ?? parseObject(first.text, first), first);
}

function openingOf(source: Source): string {
  let opening = "";
  for (const { text } of contentLines(source)) {
    opening += text.slice(0, 2000);
    if (opening.length >= 2000) break;
  }
  return opening;
}

function* recordingEntries(source: Source, exact: boolean): Generator<Entry> {
  const parse = exact ? parseExact : JSON.parse;
  const raw = { host: new LineSplitter(), agent: new LineSplitter() };
  const lines = contentLines(source);
  let line = lines.next().value.line;

  function* unterminated(): Generator<Entry> {
    for (const from of ["host", "agent"] as const) {
      for (const content of raw[from].end()) yield { kind: "noise", from, content, unterminated: true, line };
    }
  }

  for (const place of lines) {
    line = place.line;
    let { text } = place;
    if (exact || OTHER_THAN_ID.test(text)) text = fillJson(text, exact ? sampleValue : readableValue, place);
    const step = toStep(parseObject(text, place, parse), place);
    if ("agent" in step) yield messageEntry("agent", step.agent, line);
    else if ("host" in step) yield messageEntry("host", step.host, line);
    else if ("raw" in step) {
      const from = step.from ?? "agent";
      const complete: Line[] = raw[from].push(Buffer.from(step.raw, "base64"));
      for (const content of complete) yield entryOf(from, content, line, undefined, parse);
    } else {
      if ("exit" in step || "restart" in step) yield* unterminated();
      yield entryOfStep(step, line);
    }
  }
  yield* unterminated();
}

function messageEntry(from: Side, message: Message, line: number): Entry {
  if (message.jsonrpc === undefined) message.jsonrpc = "2.0";
  else if (message.jsonrpc === null) delete message.jsonrpc;
  return { kind: "message", from, message, line, at: undefined };
}
