import type { Json } from "./json.ts";
import { isEscaped, LONG, parseLongStrings, spellingOf, spliced } from "./long-strings.ts";

// `JSON.parse` rounds 9007199254740993 and forgets the spelling of 1.0. Where a line is written out again, such a
// number travels through the program as a string with this prefix.
const EXACT = "\u0000exact number ";
/** With an index, stands for a long string while the rest of its line is parsed or written. */
const LIFTED = "\u0000exact string ";
const WRITTEN = /"\\u0000exact (?:number (-?\d[\d.eE+-]*)|string (\d+))"/g;
const SUSPECT = /[:,[]\s*(?:-?\d+(?:\d{15}|[eE]|\.\d*(?:0(?!\d)|[eE]|\d{15})|\.0{6})|-0(?![.\d]))/;
const QUOTE_OR_NUMBER = /"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const COLON = /\s*:/y;

/** Of the last line. Looking for them costs time on every value that is written. */
let hadLongStrings = false;

/** Like `JSON.parse`, but `stringifyExact` gives every number back as it was written. */
export function parseExact(text: string): Json {
  hadLongStrings = false;
  // A long line is mostly long strings, and skipping those is quicker than a search for suspects.
  if (text.length <= LONG && !SUSPECT.test(text)) return JSON.parse(text);
  const { rest, tokens } = takeApart(text);
  hadLongStrings = tokens.length > 0;
  if (!hadLongStrings) return JSON.parse(rest);
  const strings = parseLongStrings(tokens);
  return JSON.parse(rest, (_key, value: Json) =>
    typeof value === "string" && value.startsWith(LIFTED)
      ? (strings[Number(value.slice(LIFTED.length))] ?? value)
      : value,
  );
}

/** Like `JSON.stringify`, for values from `parseExact`. */
export function stringifyExact(value: unknown): string {
  const spellings: string[] = [];
  const lift = (_key: string, child: unknown): unknown => {
    const spelling = spellingOf(child);
    return spelling ? LIFTED + (spellings.push(spelling) - 1) : child;
  };
  const text = JSON.stringify(value, hadLongStrings ? lift : undefined);
  if (!text.includes("\\u0000exact")) return text;
  // Unlike `replace`, this does not copy the spellings.
  const edits = Array.from(text.matchAll(WRITTEN), ({ 0: written, 1: number, 2: spelling, index }) => ({
    start: index,
    end: index + written.length,
    text: number ?? spellings[Number(spelling)] ?? written,
  }));
  return spliced(text, edits);
}

/** Whether a string from `parseExact` stands for a number. */
export function isExactNumber(value: unknown): boolean {
  return typeof value === "string" && value.startsWith(EXACT);
}

/** The nearest ordinary number for one from `parseExact`; any other value as it is. */
export function roundExact<Value>(value: Value): Value | number {
  return isExactNumber(value) ? Number((value as string).slice(EXACT.length)) : value;
}

/** A line with its numbers protected and its long strings lifted out. */
function takeApart(text: string): { rest: string; tokens: string[] } {
  const tokens: string[] = [];
  let rest = "";
  let copied = 0;
  const standIn = (start: number, mark: string): void => {
    rest += text.slice(copied, start) + JSON.stringify(mark);
    copied = QUOTE_OR_NUMBER.lastIndex;
  };
  QUOTE_OR_NUMBER.lastIndex = 0;
  for (let found = QUOTE_OR_NUMBER.exec(text); found; found = QUOTE_OR_NUMBER.exec(text)) {
    const { 0: token, index } = found;
    if (token === '"') {
      const end = endOfString(text, index);
      QUOTE_OR_NUMBER.lastIndex = COLON.lastIndex = end;
      if (end - index > LONG && !COLON.test(text)) standIn(index, LIFTED + (tokens.push(text.slice(index, end)) - 1));
    } else if (String(Number(token)) !== token) standIn(index, EXACT + token);
  }
  return { rest: rest + text.slice(copied), tokens };
}

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    if (!isEscaped(text, quote)) return quote + 1;
  }
  return text.length;
}
