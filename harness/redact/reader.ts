import { endOfMatch, type Found, type Span } from "../wire/spans.ts";
import type { Plain } from "./plain.ts";
import { hasCommonWord } from "./words.ts";

/** A secret in text, and what sort it is. */
export interface Secret extends Found {
  kind: string;
}

/** A value as it is written. */
export interface Value extends Span {
  text: string;
  isQuoted: boolean;
  /** Where it ends, with its closing quote. */
  after: number;
}

/** A value that has no closing quote to pass over. */
export function valueFrom(start: number, text: string, isQuoted: boolean): Value {
  return { start, end: start + text.length, after: start + text.length, text, isQuoted };
}

/** What a viewer, `grep` or a diff puts before a line. */
export const GUTTER: string = String.raw`(?: {0,8}\d{1,7}(?:\t|→|: ?|\| ?)|[\w./-]{1,100}[:-]\d{1,7}[:-]|[+>])?`;

export const LINE_NUMBER: RegExp = new RegExp(`^${GUTTER}`);

const LOOK_BACK = 160;
const LONGEST_QUOTED = 16_384;
const OPENING = /(?:[bBrRuUfLNE@$]|u8|br|rb)?("""|'''|["'`“‘])/y;
const CLOSING: Record<string, string> = { "“": "”", "‘": "’" };
const SPACE = /\s|$/g;
const BREAK = /[\r\n]|$/g;

/** Reads the values in one text, and collects those that are secrets. Positions are those of the plain text. */
export class Reader {
  readonly text: string;
  readonly plain: Plain;
  /** More text may follow. */
  readonly unfinished: boolean;
  readonly secrets: Secret[] = [];
  /** Names with values that are no secrets, though a part of one might pass for a secret. */
  readonly harmless: Span[] = [];
  /** How far each kind of reading has come, so that none goes over the same text again. */
  readonly reached: Map<unknown, number> = new Map();
  #word: Span = { start: 0, end: -1 };
  #line: Span = { start: 0, end: -1 };

  constructor(plain: Plain, unfinished: boolean) {
    this.plain = plain;
    this.text = plain.text;
    this.unfinished = unfinished;
  }

  /** Takes `value` for a secret. `from` is the start of what gave it away, and `to` the end. */
  take(kind: string, { start, end }: Span, from: number, to: number = end): void {
    this.secrets.push({ kind, start, end, context: { start: from, end: Math.min(to, this.text.length) } });
  }

  match(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.text);
  }

  /** Where a sticky `pattern` ends if it matches at `at`, or -1. */
  skip(pattern: RegExp, at: number): number {
    return endOfMatch(pattern, this.text, at);
  }

  /** The text before `at` on its line, or the last part of that. */
  before(at: number): string {
    const text = this.text.slice(Math.max(0, at - LOOK_BACK), at);
    return text.slice(text.lastIndexOf("\n") + 1);
  }

  lineEnd(at: number): number {
    if (at < this.#line.start || at > this.#line.end)
      this.#line = { start: at, end: this.match(BREAK, at)?.index ?? at };
    return this.#line.end;
  }

  /** The lines after the one that holds `at`. */
  *linesAfter(at: number): Generator<Span & { text: string }> {
    for (let start = this.text.indexOf("\n", at) + 1; start > 0 && start < this.text.length; ) {
      const end = this.lineEnd(start);
      const text = this.text.slice(start, end);
      // Lines inside a string end with that string.
      const depth = this.plain.depth(start - 1);
      for (let quote = depth > 0 ? text.indexOf('"') : -1; quote >= 0; quote = text.indexOf('"', quote + 1)) {
        if (this.plain.depth(start + quote) >= depth) continue;
        yield { start, end: start + quote, text: text.slice(0, quote) };
        return;
      }
      yield { start, end, text };
      start = this.text.indexOf("\n", end) + 1;
    }
  }

  /** The value that starts at `at`. `from` is where its name or its command starts. */
  value(at: number, from: number): Value {
    return this.quoted(at) ?? this.#bare(at, from);
  }

  quoted(at: number): Value | undefined {
    const quote = this.match(OPENING, at)?.[1];
    if (!quote) return undefined;
    const start = OPENING.lastIndex;
    const closing = CLOSING[quote] ?? quote;
    const depth = this.plain.depth(start - 1);
    const rest = this.text.slice(start, start + LONGEST_QUOTED);
    let tries = 0;
    for (let length = rest.indexOf(closing); length >= 0 && tries++ < 64; length = rest.indexOf(closing, length + 1)) {
      const end = start + length;
      const after = end + closing.length;
      // A quote closes the string only at the depth of the one that opened it. Other backslashes are the value's.
      if (this.plain.depth(end) % (2 * depth + 2) !== depth) continue;
      if (/[\w]/.test(this.text.charAt(after)) || (closing === "'" && rest[length + 1] === "'" && length > 0)) continue;
      const text = rest.slice(0, length);
      if (quote.length === 1 && this.#spansLines(start, end) && !/^[\w+/=\s-]{40,}$/.test(text)) break;
      return { start, end, after, text: text.trim(), isQuoted: true };
    }
    const end = this.lineEnd(start);
    if (end < this.text.length || rest.includes(closing) || end - start > LONGEST_QUOTED) return undefined;
    return /^[\s,;)\]}+]/.test(rest) ? undefined : { start, end, after: end, text: rest, isQuoted: true };
  }

  #spansLines(start: number, end: number): boolean {
    return (
      this.lineEnd(start) < end && this.plain.source.slice(this.plain.start(start), this.plain.end(end)).includes("\n")
    );
  }

  #wordEnd(at: number): number {
    if (at < this.#word.start || at > this.#word.end)
      this.#word = { start: at, end: this.match(SPACE, at)?.index ?? at };
    return this.#word.end;
  }

  /** A value without quotes runs to the next space, unless what stands around its name ends it sooner. */
  #bare(start: number, from: number): Value {
    const before = this.before(from);
    const isInString = this.plain.depth(from - before.length - 1) > 0;
    const quotes = [...(before.match(/(?<![A-Za-z])'|["`]/g) ?? []), ...(isInString ? ['"'] : [])];
    let end = this.#wordEnd(start);
    // Outside a string, a backslash and an `n` are two characters of the value, unless a name follows them.
    while (quotes.length === 0 && end > start && this.plain.depth(end) > 0 && !this.#startsSetting(end + 1)) {
      end = this.#wordEnd(end + 1);
    }
    const word = this.text.slice(start, Math.min(end, start + 300));
    let length = word.length < 300 ? word.length : end - start;
    const cut = (index: number | undefined): void => {
      if (index !== undefined && index >= 0) length = Math.min(length, index);
    };
    const whole = word.length < 300 ? word : this.text.slice(start, Math.min(end, start + 4096));
    for (const quote of whole.matchAll(/["'`](?![\w])/g)) if (quotes.includes(quote[0])) cut(quote.index);
    if (/[?&#]$/.test(before) && /[\w/][?&#;]/.test(before)) cut(whole.search(/[&#"'<>)`]/));
    if (/=[^;]*; ?(?:\w+ )?$/.test(before)) cut(whole.indexOf(";"));
    if (before.includes(">") || this.text[start - 1] === ">") cut(whole.indexOf("</"));
    if (before.endsWith("${")) cut(whole.indexOf("}"));
    for (const next of word.matchAll(/[;&,]([A-Za-z][\w.]*)(?:=|$)/g)) {
      if (hasCommonWord(next[1] as string) || /^[Uu]id$/.test(next[1] as string)) cut(next.index);
    }
    return valueFrom(start, this.text.slice(start, start + length), false);
  }

  #startsSetting(at: number): boolean {
    return /^(?:[A-Z]+_[A-Z_]+|[A-Z]{4,})=/.test(this.text.slice(at, at + 60));
  }
}
