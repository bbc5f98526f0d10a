import { isUtf8 } from "node:buffer";
import { InputError, type Place } from "../wire/input-error.ts";
import { isObject, type JsonObject } from "../wire/json.ts";
import { MAX_DEPTH, MAX_FILE_LINE_BYTES, nestsTooDeep } from "../wire/limits.ts";
import { type Line, OVERSIZE } from "../wire/lines.ts";
import { COPY, CUT_SHORT, MOVED, UNFINISHED } from "./unfinished.ts";

/** The lines of a file, or of text that stands for one. They can be read more than once. */
export interface Source {
  /** What messages call it. */
  file: string;
  /** `longAsBytes` gives the same lines with the long ones left as bytes, for a reader that need not decode them. */
  lines: Iterable<Line> & { longAsBytes?: Iterable<Line> };
  /** It was made from a script, so it does not show where racing frames fell. */
  isScripted?: boolean;
  /** Where the lines were made from another kind of file: the line there that one came from. */
  lineInFile?: (line: number) => number;
}

/** A line that holds something, and where it stands. */
export interface SourceLine extends Place {
  line: number;
  text: string;
  /** Given for a line that came as bytes. Then `text` is decoded each time that it is read. */
  bytes?: Buffer;
}

export function textSource(text: string, file = "script"): Source {
  return { file, lines: text.split("\n") };
}

/** A source's lines however they were saved: without a byte order mark, carriage returns or blank lines. */
export function* contentLines({ file, lines }: Source): Generator<SourceLine> {
  let line = 0;
  let moved = false;
  for (const content of lines) {
    line++;
    // Nearly every line opens an object, and so has no mark.
    if (!moved && typeof content === "string" && content.startsWith("{")) {
      yield { file, line, text: content.trimEnd() };
      continue;
    }
    if (moved || hasMark(content, MOVED)) {
      moved = content !== COPY;
      continue;
    }
    if (content === OVERSIZE) {
      const limit = MAX_FILE_LINE_BYTES / 2 ** 20;
      throw new InputError(`this line is longer than the limit of ${limit} MiB. Shorten or remove it.`, { file, line });
    }
    if (hasMark(content, UNFINISHED)) return;
    if (typeof content === "string") {
      const text = content.trim();
      if (text) yield { file, line, text };
    } else if (!isUtf8(content)) throw new InputError("this is not UTF-8. Save the file as UTF-8.", { file, line });
    else if (hasMark(content, "{") || content.toString().trim()) yield undecodedLine(file, line, content);
  }
}

function undecodedLine(file: string, line: number, bytes: Buffer): SourceLine {
  return {
    file,
    line,
    bytes,
    get text() {
      return bytes.toString().trim();
    },
  };
}

/** The line at which a recorder gave up on a file that it could not write, if one did. */
export function cutShortAt({ lines }: Source): number | undefined {
  let line = 0;
  for (const content of lines) {
    line++;
    if (isCutShort(content)) return line;
  }
  return undefined;
}

export function isCutShort(line: Line): boolean {
  return typeof line === "string" && line.includes(CUT_SHORT);
}

/** For those who would otherwise vouch for a part, or write it out again as a whole. */
export function refuseCutShort(source: Source): void {
  const line = cutShortAt(source);
  if (line === undefined) return;
  const cause = "the recorder could not write the rest. Record it again, or remove this line to accept the part.";
  throw new InputError(cause, { file: source.file, line });
}

/** Whether a line starts with one of the marks that a recorder leaves. */
export function hasMark(line: Line, mark: string): boolean {
  return line !== OVERSIZE && (line[0] === mark || line[0] === mark.charCodeAt(0));
}

/** Parses a line that must be one JSON object. */
export function parseObject(text: string, place: Place, parse: (text: string) => unknown = JSON.parse): JsonObject {
  let value: unknown;
  try {
    value = parse(text);
  } catch (error) {
    // `parse` may have taken the line apart, so only the plain parser's error has the right column.
    if (parse !== JSON.parse) parseObject(text, place);
    throw new InputError(whyNotJson(text, error as Error), place);
  }
  if (!isObject(value)) throw new InputError("each line must be one JSON object. Mend or remove this one.", place);
  if (nestsTooDeep(value, text)) {
    throw new InputError(`this line nests deeper than the limit of ${MAX_DEPTH} levels. Flatten or remove it.`, place);
  }
  return value;
}

function whyNotJson(text: string, { message }: Error): string {
  if (/^(?:<{7}|={7}|>{7}|\|{7})/.test(text))
    return "this is a merge conflict marker. Resolve the conflict, or record again.";
  const position = Number(/position (\d+)/.exec(message)?.[1]);
  if (/Unexpected end|Unterminated/.test(message) || position >= text.length) {
    return "this line is cut off. Restore the file, remove the line, or record again.";
  }
  return `this line is not JSON${position ? ` from column ${position + 1}` : ""}. Mend it, or record again.`;
}
