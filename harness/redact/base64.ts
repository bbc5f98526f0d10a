import { isUtf8 } from "node:buffer";
import { endOfMatch, type Span } from "../wire/spans.ts";
import { lowBytes } from "./low-bytes.ts";

/** Less than this holds no name with its value, and no token. */
const SHORTEST = 18;
const isDigit = new Uint8Array(256).map((_, code) => Number(/[\w+/-]/.test(String.fromCharCode(code))));
const VALUES = new Uint8Array(128).map((_, code) => Buffer.from(`AAA${String.fromCharCode(code)}`, "base64")[2] ?? 0);
const RUN = /[\w+/-]+/y;
const NEXT_LINE = /\r?\n[ \t]{0,40}([\w+/-]+)(?=={0,2}(?:[\r\n"']|$))/y;

/** The stretches of `text` that are other text in base64, with what they say. */
export function base64Texts(text: string): (Span & { text: string })[] {
  const found = [];
  const view = lowBytes(text);
  for (let start = nextRun(view, 0, text.length); start >= 0; ) {
    let end = Math.max(start + 1, endOfMatch(RUN, text, start));
    if (end - start >= SHORTEST && startsAsText(text, start)) {
      for (let width = end - start; width >= 60 && width % 4 === 0; ) {
        NEXT_LINE.lastIndex = end;
        width = NEXT_LINE.exec(text)?.[1]?.length ?? 0;
        if (width > 0) end = NEXT_LINE.lastIndex;
      }
      const bytes = Buffer.from(text.slice(start, end), "base64");
      end = endOfMatch(/={0,2}/y, text, end);
      if (isUtf8(bytes)) found.push({ start, end, text: bytes.toString() });
    }
    start = nextRun(view, end, text.length);
  }
  return found;
}

/** Reads each stretch from its end, so that one space rules out all that comes before it. */
function nextRun(bytes: DataView, from: number, length: number): number {
  for (let start = from; start + SHORTEST <= length; ) {
    let at = start + SHORTEST;
    while (at > start && isDigit[bytes.getUint8(at)]) at--;
    if (at === start) return start;
    start = at;
  }
  return -1;
}

/** Long names in code are such runs too. They hardly ever start with the digits of nine ASCII characters. */
function startsAsText(text: string, start: number): boolean {
  if (text.startsWith("77u/", start)) return true;
  const digit = (at: number): number => VALUES[text.charCodeAt(at)] as number;
  for (let at = start; at < start + 12; at += 4) {
    if (digit(at) & 32 || digit(at + 1) & 8 || digit(at + 2) & 2) return false;
  }
  return true;
}
