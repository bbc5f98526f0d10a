import { fillJson, type PlaceholderValues } from "../../recording/placeholders.ts";
import { endOfMatch } from "../../wire/spans.ts";

const TEXT_KEY = '"text":"';
// The inside of a JSON string. The repetition is over escapes, not characters, and the line's length is limited.
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these in a string.
const STRING_BODY = /[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*/y;
const MAX_CHARACTERS = 64 * 1024;

/**
 * Consecutive steps that are the same notification but for one text. Most of a long script is such runs. Once the first
 * step has been checked, the others need no parsing, and what they share is filled and encoded once for them all.
 */
export class ChunkRun {
  /** The length of its steps in the file. */
  size: number;
  readonly #first: string;
  readonly #before: string;
  readonly #after: string;
  readonly #opening: string;
  #texts: string[] = [];
  /** The texts of the later steps, one a line, as bytes. */
  #packed: string | undefined;

  /** `step` is valid JSON with the one key `agent`. `hasVersion` says whether its message has `jsonrpc`. */
  constructor(step: string, hasVersion: boolean) {
    const key = step.length > MAX_CHARACTERS ? -1 : step.lastIndexOf(TEXT_KEY);
    this.size = step.length;
    this.#first = step;
    this.#opening = hasVersion ? "{" : '{"jsonrpc":"2.0",';
    this.#before = key < 0 ? "" : step.slice(0, key + TEXT_KEY.length);
    this.#after = key < 0 ? "" : step.slice(endOfMatch(STRING_BODY, step, this.#before.length));
  }

  /** Takes the next line of the file, if it belongs to the run. The first that does not closes the run. */
  add(step: string | undefined): boolean {
    const text = step === undefined ? undefined : this.#textOf(step);
    if (text !== undefined) {
      this.#texts.push(text);
      this.size += this.#before.length + text.length + this.#after.length;
    } else if (this.#texts.length > 0) {
      // One string is far less work for the garbage collector than hundreds, while the run waits for its turn.
      this.#packed = asBytes(this.#texts.join("\n"));
      this.#texts = [];
    }
    return text !== undefined;
  }

  /** Its lines as they go on the wire. */
  bytes(values: PlaceholderValues): Buffer {
    const opened = (start: string): string => this.#opening + fillJson(start.slice(start.indexOf("{", 1) + 1), values);
    const first = `${opened(this.#first.slice(0, -1))}\n`;
    if (this.#packed === undefined) return Buffer.from(first);
    const before = asBytes(opened(this.#before));
    const after = asBytes(`${fillJson(this.#after.slice(0, -1), values)}\n`);
    return Buffer.from(asBytes(first) + before + this.#packed.split("\n").join(after + before) + after, "latin1");
  }

  #textOf(step: string): string | undefined {
    const start = this.#before.length;
    const end = step.length - this.#after.length;
    if (start === 0 || this.size + step.length > MAX_CHARACTERS) return undefined;
    if (
      step.slice(0, start) !== this.#before ||
      endOfMatch(STRING_BODY, step, start) !== end ||
      !step.endsWith(this.#after)
    )
      return undefined;
    const text = step.slice(start, end);
    return text.includes("{{") ? undefined : text;
  }
}

/** Text as a string of its UTF-8 bytes. Such strings are joined and written by plain copying. */
function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}
