import { FILLING_REACH, fillJson, type PlaceholderValues } from "../../recording/placeholders.ts";
import type { Place } from "../../wire/input-error.ts";
import type { Span } from "../../wire/spans.ts";
import { endOfStringInside } from "../../wire/text-slot.ts";
import { asBytes, type UnparsedUpdates, wireOpening } from "./chunk-run.ts";

const LONG_STRING = 1024;
const QUOTE = 0x22;
const EXCLAMATION_MARK = 0x21;
const BRACES = Buffer.from("{{");
/** A line is read in views of at most this size, which need no fresh memory from the system. */
const LARGEST_VIEW = 2 ** 15;

/** A line of JSON that was looked through and not decoded. */
export interface LongLine {
  bytes: Buffer;
  /** The line with its long strings emptied. It is valid JSON just if the line is. */
  outline: string;
  /** The stretches that hold its placeholders, each with enough around it to be filled by itself. */
  toFill: Span[];
}

/**
 * A notification with long strings, such as a tool's result. To decode, parse and encode those would be most of a
 * replay's work, so it stays bytes, and only its outline is parsed.
 */
export class LongUpdate implements UnparsedUpdates {
  readonly size: number;
  readonly #line: LongLine;
  readonly #opening: string;

  /** `line` is valid JSON with the one key `agent`. `hasVersion` says whether its message has `jsonrpc`. */
  constructor(line: LongLine, hasVersion: boolean) {
    this.size = line.bytes.length;
    this.#line = line;
    this.#opening = wireOpening(hasVersion);
  }

  bytes(values: PlaceholderValues): Buffer {
    const { bytes, toFill } = this.#line;
    const filled = filledStretches(this.#line, values);
    const room = this.#opening.length;
    const whole = Buffer.allocUnsafe(filled.reduce((size, { length }) => size + length, room + bytes.length));
    let [copied, size] = [0, room];
    for (const [index, { start, end }] of toFill.entries()) {
      size += bytes.copy(whole, size, copied, start);
      size += whole.write(filled[index] as string, size, "latin1");
      copied = end;
    }
    size += bytes.copy(whole, size, copied);
    // The message's opening takes the place of `{"agent":{`, and a newline that of the step's last brace.
    const firstKey = whole.indexOf("{", room + 1) + 1;
    whole.write(this.#opening, firstKey - room, "latin1");
    whole.write("\n", size - 1);
    return whole.subarray(firstKey - room, size);
  }
}

/** The text of each stretch with placeholders once they are filled, as a string of its bytes. It refuses an unknown one. */
export function filledStretches({ bytes, toFill }: LongLine, values: PlaceholderValues, place?: Place): string[] {
  return toFill.map(({ start, end }) => fillJson(bytes.toString("latin1", start, end), values, place, asBytes));
}

/** Gives nothing if a string in the line is not valid JSON. */
export function readLongLine(bytes: Buffer): LongLine | undefined {
  const kept: Buffer[] = [];
  let copied = 0;
  for (let start = bytes.indexOf(QUOTE) + 1; start > 0; ) {
    const end = endOfInside(bytes, start);
    if (bytes[end] !== QUOTE) return undefined;
    if (end - start > LONG_STRING) {
      kept.push(bytes.subarray(copied, start));
      copied = end;
    }
    start = bytes.indexOf(QUOTE, end + 1) + 1;
  }
  return {
    bytes,
    outline: Buffer.concat([...kept, bytes.subarray(copied)]).toString(),
    toFill: stretchesToFill(bytes),
  };
}

function endOfInside(bytes: Buffer, start: number): number {
  for (let at = start, size = 64; ; size = Math.min(8 * size, LARGEST_VIEW)) {
    const length = endOfStringInside(bytes.toString("latin1", at, at + size), 0);
    at += length;
    if (length === 0 || bytes[at] === QUOTE) return at;
  }
}

function stretchesToFill(bytes: Buffer): Span[] {
  const stretches: Span[] = [];
  for (let at = bytes.indexOf(BRACES); at >= 0; at = bytes.indexOf(BRACES, at + 1)) {
    const start = Math.max(0, at - FILLING_REACH.before);
    let name = at + BRACES.length;
    while (bytes[name] === EXCLAMATION_MARK) name++;
    const end = Math.min(bytes.length, name + FILLING_REACH.after);
    const last = stretches.at(-1);
    if (last && last.end >= start) last.end = end;
    else stretches.push({ start, end });
  }
  return stretches;
}
