import { fillJson, type Values } from "../recording/placeholders.ts";

const TEXT_KEY = '"text":"';
// The inside of a JSON string. The repetition is over escapes, not characters, and the line's length is limited.
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these in a string.
const STRING_BODY = /[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*/y;
const MAX_CHARACTERS = 64 * 1024;

/**
 * Consecutive steps that are the same notification but for one text. Most of a long script is such runs. Once the first
 * step has been checked, the others need no parsing, and the placeholders are filled once for them all.
 */
export class ChunkRun {
  /** The length of its steps in the file. */
  size: number;
  readonly #first: string;
  readonly #before: string;
  readonly #after: string;
  readonly #texts: string[] = [];
  readonly #hasVersion: boolean;

  /** `step` is valid JSON with the one key `agent`. `hasVersion` says whether its message has `jsonrpc`. */
  constructor(step: string, hasVersion: boolean) {
    const key = step.length > MAX_CHARACTERS ? -1 : step.lastIndexOf(TEXT_KEY);
    this.size = step.length;
    this.#first = step;
    this.#hasVersion = hasVersion;
    this.#before = key < 0 ? "" : step.slice(0, key + TEXT_KEY.length);
    this.#after = key < 0 ? "" : step.slice(endOfText(step, this.#before.length));
  }

  /** Takes the next line of the file, if it belongs to the run. */
  add(step: string): boolean {
    const start = this.#before.length;
    const end = step.length - this.#after.length;
    if (start === 0 || this.size + step.length > MAX_CHARACTERS) return false;
    if (step.slice(0, start) !== this.#before || endOfText(step, start) !== end || !step.endsWith(this.#after))
      return false;
    const text = step.slice(start, end);
    if (text.includes("{{")) return false;
    this.#texts.push(text);
    this.size += step.length;
    return true;
  }

  /** Its lines as they go on the wire. */
  lines(values: Values): string {
    const first = `${this.#opened(fillJson(this.#first, values)).slice(0, -1)}\n`;
    if (this.#texts.length === 0) return first;
    const before = this.#opened(fillJson(this.#before, values));
    const after = `${fillJson(this.#after, values).slice(0, -1)}\n`;
    return first + before + this.#texts.join(after + before) + after;
  }

  /** The start of a step, as the start of its message. */
  #opened(step: string): string {
    return (this.#hasVersion ? "{" : '{"jsonrpc":"2.0",') + step.slice(step.indexOf("{", 1) + 1);
  }
}

function endOfText(step: string, start: number): number {
  STRING_BODY.lastIndex = start;
  STRING_BODY.test(step);
  return STRING_BODY.lastIndex;
}
