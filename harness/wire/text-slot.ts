import { endOfMatch } from "./spans.ts";

const TEXT_KEY = '"text":"';
/** A part of a JSON string's inside. Each repetition takes stack, so one match passes only so many escapes. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these in a string.
const STRING_PART = /[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*){0,1000}/y;

/** How far from `start` on a text is the inside of a JSON string. In a valid one, that is up to its closing quote. */
export function endOfStringInside(json: string, start: number): number {
  for (let at = start; ; ) {
    const end = endOfMatch(STRING_PART, json, at);
    if (end === at || json[end] !== "\\") return end;
    at = end;
  }
}

/** A line of JSON, less the inside of its last `text`. Most lines of a conversation differ from the one before only there. */
export interface TextSlot {
  before: string;
  after: string;
}

/** The slot of a line of valid JSON, if it has a text. */
export function textSlotOf(line: string): TextSlot | undefined {
  const start = line.lastIndexOf(TEXT_KEY) + TEXT_KEY.length;
  if (start < TEXT_KEY.length) return undefined;
  return { before: line.slice(0, start), after: line.slice(endOfStringInside(line, start)) };
}

/** What `line` has in the slot, as it is spelt, if that is a plain text and the rest of the line is the same. */
export function spellingIn({ before, after }: TextSlot, line: string): string | undefined {
  const start = before.length;
  const end = line.length - after.length;
  if (end < start || line.slice(0, start) !== before || endOfStringInside(line, start) !== end || !line.endsWith(after))
    return undefined;
  const spelling = line.slice(start, end);
  // A placeholder must be filled, or refused.
  return spelling.includes("{{") ? undefined : spelling;
}
