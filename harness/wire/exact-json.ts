import { isObject, type Json, type JsonObject } from "./json.ts";
import { isEscaped, LONG, type Spellings, spliced } from "./spellings.ts";

// `JSON.parse` rounds 9007199254740993 and forgets the spelling of 1.0. Where a line is written out again, such a
// number travels through the program as a string with this prefix.
const EXACT = "\u0000exact number ";
/** With an index, stands for a long string while the rest of its line is parsed or written. */
const LIFTED = "\u0000exact string ";
/** Marks a key such as "2" while its line is parsed, because objects list those first and in numeric order. */
const NUMBERED = "\u0000exact key ";
/** Holds the keys of such an object as they were written. A copy made by spreading keeps it. */
const KEY_ORDER = Symbol("key order");
const WRITTEN = /"\\u0000exact (?:number (-?\d[\d.eE+-]*)|string (\d+))"/g;
const SUSPECT = /[:,[]\s*(?:-?\d+(?:\d{15}|[eE]|\.\d*(?:0(?!\d)|[eE]|\d{15})|\.0{6})|-0(?![.\d])|"\d+"\s*:)/;
const QUOTE_OR_NUMBER = /"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const COLON = /\s*:/y;
const OPENS_WITH_NUMBERED_KEY = /\{"\d+":/;

/** Like `JSON.parse`, but `stringifyExact` gives every number, and the order of keys, back as written. */
export function parseExact(text: string, spellings?: Spellings): Json {
  // A long line is mostly long strings, and skipping those is quicker than a search for suspects.
  if (text.length <= LONG && !SUSPECT.test(text)) return JSON.parse(text);
  const { rest, tokens, hasNumberedKeys } = takeApart(text);
  if (tokens.length === 0 && !hasNumberedKeys) return JSON.parse(rest);
  const strings = tokens.map((token): string => (spellings ?? JSON).parse(token));
  return JSON.parse(rest, (_key, value: Json) => {
    if (hasNumberedKeys && isObject(value)) return withKeyOrder(value);
    return typeof value === "string" && value.startsWith(LIFTED)
      ? (strings[Number(value.slice(LIFTED.length))] ?? value)
      : value;
  });
}

function withKeyOrder(marked: JsonObject): JsonObject {
  const entries = Object.entries(marked).map(([key, value]) => [key.replace(NUMBERED, ""), value] as const);
  const object = Object.fromEntries(entries);
  if (Object.keys(object).every((key, index) => key === entries[index]?.[0])) return object;
  return Object.assign(object, { [KEY_ORDER]: entries.map(([key]) => key) });
}

function inKeyOrder(value: unknown): unknown {
  const order = (value as { [KEY_ORDER]?: string[] } | null | undefined)?.[KEY_ORDER];
  if (!order) return value;
  return new Proxy(value as object, { ownKeys: (object) => [...new Set([...order, ...Reflect.ownKeys(object)])] });
}

/** Like `JSON.stringify`, for values from `parseExact`. */
export function stringifyExact(value: unknown, spellings?: Spellings): string {
  if (typeof value === "string" && !spellings && !isExactNumber(value)) return JSON.stringify(value);
  const lifted: string[] = [];
  const lift = (_key: string, child: unknown): unknown => {
    const spelling = spellings?.of(child);
    return spelling ? LIFTED + (lifted.push(spelling) - 1) : inKeyOrder(child);
  };
  // A replacer costs time on every value, and few lines need one.
  let text = JSON.stringify(value, spellings && lift);
  if (!spellings && OPENS_WITH_NUMBERED_KEY.test(text)) text = JSON.stringify(value, lift);
  if (!text.includes("\\u0000exact")) return text;
  // Unlike `replace`, this does not copy the spellings.
  const edits = Array.from(text.matchAll(WRITTEN), ({ 0: written, 1: number, 2: spelling, index }) => ({
    start: index,
    end: index + written.length,
    text: number ?? lifted[Number(spelling)] ?? written,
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

/** A line with its numbers and numbered keys protected and its long strings lifted out. */
function takeApart(text: string): { rest: string; tokens: string[]; hasNumberedKeys: boolean } {
  const tokens: string[] = [];
  let rest = "";
  let copied = 0;
  let hasNumberedKeys = false;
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
      else if (end - index <= 12 && /^"\d+"$/.test(text.slice(index, end)) && COLON.test(text)) {
        standIn(index, NUMBERED + text.slice(index + 1, end - 1));
        hasNumberedKeys = true;
      }
    } else if (String(Number(token)) !== token) standIn(index, EXACT + token);
  }
  return { rest: rest + text.slice(copied), tokens, hasNumberedKeys };
}

/** Where the JSON string that starts at `opening` ends, or the end of the text if it does not. */
export function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    if (!isEscaped(text, quote)) return quote + 1;
  }
  return text.length;
}
