import type { Json } from "./json.ts";

// `JSON.parse` rounds 9007199254740993 and forgets the spelling of 1.0. Where a line is written out again, such a
// number travels through the program as a string with this prefix.
const EXACT = "\u0000exact number ";
const WRITTEN = /"\\u0000exact number (-?\d[\d.eE+-]*)"/g;
const SUSPECT = /[:,[]\s*(?:-?\d+(?:\d{15}|[eE]|\.\d*(?:0(?!\d)|[eE]|\d{15})|\.0{6})|-0(?![.\d]))/;
/** Past this length a line is mostly long strings, and skipping those is quicker than a search for suspects. */
const LONG = 65_536;
const QUOTE_OR_NUMBER = /"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

/** Like `JSON.parse`, but `stringifyExact` gives every number back as it was written. */
export function parseExact(text: string): Json {
  return JSON.parse(text.length > LONG || SUSPECT.test(text) ? protectNumbers(text) : text);
}

/** Like `JSON.stringify`, for values from `parseExact`. */
export function stringifyExact(value: unknown): string {
  const text = JSON.stringify(value);
  return text.includes("\\u0000exact") ? text.replace(WRITTEN, "$1") : text;
}

/** Whether a string from `parseExact` stands for a number. */
export function isExactNumber(value: unknown): boolean {
  return typeof value === "string" && value.startsWith(EXACT);
}

/** The nearest ordinary number for one from `parseExact`; any other value as it is. */
export function roundExact<Value>(value: Value): Value | number {
  return isExactNumber(value) ? Number((value as string).slice(EXACT.length)) : value;
}

function protectNumbers(text: string): string {
  let result = "";
  let copied = 0;
  QUOTE_OR_NUMBER.lastIndex = 0;
  for (let found = QUOTE_OR_NUMBER.exec(text); found; found = QUOTE_OR_NUMBER.exec(text)) {
    const [token] = found;
    if (token === '"') {
      QUOTE_OR_NUMBER.lastIndex = endOfString(text, found.index);
    } else if (String(Number(token)) !== token) {
      result += text.slice(copied, found.index) + JSON.stringify(EXACT + token);
      copied = QUOTE_OR_NUMBER.lastIndex;
    }
  }
  return result + text.slice(copied);
}

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text[before] === "\\") before--;
    if ((quote - before) % 2 === 1) return quote + 1;
  }
  return text.length;
}
