import { type Entry, entryOf } from "../wire/entry.ts";
import { parseExact, stringifyExact } from "../wire/exact-json.ts";
import { InputError } from "../wire/input-error.ts";
import { asObject } from "../wire/json.ts";
import { LineSplitter, OVERSIZE } from "../wire/lines.ts";
import { parseMessage } from "../wire/message.ts";
import { RepeatedChunks, sparingRepeats } from "../wire/repeated-chunks.ts";
import { capturedLine, captureReader, isCaptureLine } from "./capture.ts";
import type { Header } from "./format.ts";
import { fillJson, type PlaceholderValues, reversibleValue, sampleValue } from "./placeholders.ts";
import { contentLines, hasMark, parseObject, type Source, type SourceLine } from "./source.ts";
import { entryOfStep, toHeader, toStep } from "./steps.ts";
import { COPY, MOVED, UNFINISHED } from "./unfinished.ts";

/** A recording or a capture, as what happened in it. */
export interface Conversation {
  file: string;
  /** A capture has none. */
  header: Header | undefined;
  /** Set if the agent was reached over HTTP, which keeps no order between its streams. */
  transport?: Header["transport"];
  /** Racing frames stand where they fell, so the rules can judge that too. A capture keeps it, and a recording does not. */
  racing: boolean;
  /** Read from the source anew on each pass, so memory does not grow with the file. */
  entries: Iterable<Entry>;
}

export interface ReadOptions {
  /**
   * By default, ids stay as `{{session.1}}`, which reads well, and other placeholders get a sample of the right type.
   * With `exact`, every placeholder is filled and numbers keep their spelling, so that the entries can be written again.
   * With `"spelt"`, placeholders and their escapes keep theirs too, so that the entries can go back into the same file.
   */
  exact?: boolean | "spelt";
}

/** Turns the lines of one file into entries, as they are handed to it. */
export interface EntryReader {
  read(place: SourceLine): Entry[];
  end(): Entry[];
}

/** A header, a step, a line of a capture or a merge conflict. */
const OWN_OPENING = /^(?:\{\s*"acpRe|\{"(?:host|agent)":\{(?!"jsonrpc)|\{"from":"\w+","line"|<{7} [^{]*$)/;
const ID_KINDS = ["session", "message", "tool", "terminal", "uuid"];
/** Finds a placeholder that is not read as its own name. */
export const OTHER_THAN_ID = new RegExp(String.raw`\{\{(?!(?:${ID_KINDS.join("|")})\.[1-9]\d*\}\})`);

const ID_PLACEHOLDER = new RegExp(String.raw`\{\{(?:${ID_KINDS.join("|")})\.[1-9]\d*\}\}`, "g");

/** An entry that was read from a recording by default, with its ids as `exact` fills them. */
export function withExactIds(entry: Entry): Entry {
  if (entry.kind !== "message") return entry;
  const text = stringifyExact(entry.message);
  const filled = text.replace(ID_PLACEHOLDER, (id) => fillJson(`"${id}"`, reversibleValue).slice(1, -1));
  return filled === text ? entry : { ...entry, message: asObject(parseExact(filled)) };
}

const readableValue: PlaceholderValues = (placeholder) =>
  ID_KINDS.includes(placeholder.kind) ? `{{${placeholder.name}}}` : sampleValue(placeholder);

/** Reads a recording or a capture. */
export function readConversation(source: Source, options?: ReadOptions): Conversation {
  const header = readHeader(source);
  const entries = (): Iterator<Entry> => entriesIn(contentLines(source), entryReader(header, options));
  const transport = header ? header.transport : transportOfCapture(source);
  const racing = !header && !source.isScripted;
  return { file: source.file, header, transport, racing, entries: { [Symbol.iterator]: entries } };
}

function transportOfCapture(source: Source): Header["transport"] {
  const [first] = contentLines(source);
  return first && parseMessage(first.text)?.transport === "http" ? "http" : undefined;
}

export function entryReader(header: Header | undefined, { exact = false }: ReadOptions = {}): EntryReader {
  const parse = exact ? parseExact : JSON.parse;
  if (header) return stepReader(exact, parse);
  const read = captureReader(sparingRepeats(parse));
  return { read: (place) => read(capturedLine(place)), end: () => [] };
}

export function* entriesIn(places: Iterable<SourceLine>, reader: EntryReader): Generator<Entry> {
  for (const place of places) {
    const entries = reader.read(place);
    // An iterator that lives across a `yield` would cost more than a short line's own reading.
    for (let at = 0; at < entries.length; at++) yield entries[at] as Entry;
  }
  yield* reader.end();
}

/** The header of a recording, or nothing for a capture. */
export function readHeader(source: Source): Header | undefined {
  const [first] = contentLines(source);
  if (!first) throw new InputError("this file is empty. Record it again.", source);
  const value = parseMessage(first.text);
  if (value && isCaptureLine(value)) return undefined;
  return toHeader(value ?? parseObject(first.text, first), first);
}

/** Whether a file is neither a recording nor a capture, not even a damaged one, and so may be another program's log. */
export function isOtherLog({ lines }: Source): boolean {
  for (const content of lines) {
    if (typeof content !== "string") return content !== OVERSIZE;
    const text = content.slice(0, 200).trim();
    if (text === "") continue;
    if ([UNFINISHED, MOVED, COPY].some((mark) => hasMark(text, mark))) return false;
    const value = parseMessage(content.trim());
    return !(OWN_OPENING.test(text) || (value && (isCaptureLine(value) || "acpReplay" in value)));
  }
  return false;
}

function stepReader(exact: ReadOptions["exact"], parse: (text: string) => unknown): EntryReader {
  const raw = { host: new LineSplitter(), agent: new LineSplitter() };
  const repeats = new RepeatedChunks();
  let line = 0;
  const unterminated = (): Entry[] =>
    (["host", "agent"] as const).flatMap((from) =>
      raw[from].end().map((content): Entry => ({ kind: "noise", from, content, unterminated: true, line })),
    );
  const read = (place: SourceLine): Entry[] => {
    const isHeader = line === 0;
    line = place.line;
    if (isHeader) return [];
    let { text } = place;
    const repeat = repeats.read(text);
    if (repeat) return [{ kind: "message", from: "agent", message: repeat, line }];
    if (exact === true) text = fillJson(text, reversibleValue, place);
    else if (!exact && OTHER_THAN_ID.test(text)) text = fillJson(text, readableValue, place);
    const step = toStep(parseObject(text, place, parse), place);
    if ("raw" in step) {
      const from = step.from ?? "agent";
      const complete = raw[from].push(Buffer.from(step.raw, "base64"));
      return complete.map((content) => entryOf(from, content, line, undefined, parse));
    }
    const entry = entryOfStep(step, line);
    if (entry.kind === "message") {
      if (entry.message.jsonrpc === undefined) entry.message.jsonrpc = "2.0";
      else if (entry.message.jsonrpc === null) delete entry.message.jsonrpc;
      if (entry.from === "agent") repeats.note(place.text, entry.message);
    }
    return entry.kind === "exit" || entry.kind === "restart" ? [...unterminated(), entry] : [entry];
  };
  return { read, end: unterminated };
}
