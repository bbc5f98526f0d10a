import { REDACTED } from "./mark.ts";
import type { Secret } from "./reader.ts";
import type { Redactor, Scope } from "./redactor.ts";

/** How much text that has been shown is kept, because a name in it may give a later value away. */
const LOOK_BACK = 2048;
/** A secret this close to the end may still grow, as a private key does from line to line. */
const GROWTH = 100;
const LONGEST_WORD = 16_384;
/** How far back in a line a value may begin that has spaces in it, and is known only by its end. */
const LONGEST_VALUE = 200;
const VALUE_MARK = /["'`=:<|\t]/;
const OPEN_VALUE = /[=:] ?["']?\S{1,200}$/;
const OPEN_ESCAPE = /(?:%[\da-f]?|\\(?:[ux][\da-f]{0,3})?|&#?\w{0,6})$/i;
const SHORT_WORDS = [/(?<![A-Za-z\d])\S\S$/, /(?<![A-Za-z\d])\S$/];
const KEY_HEADING = /-----BEGIN[A-Z\d ]*-{0,5}$/;

/** Redacts a text that arrives in pieces. However it is cut, what comes out adds up to the redaction of the whole. */
export class LiveText {
  readonly #redactor: Redactor;
  readonly #scope: Scope;
  /** The end of what has been shown, as it came, and then all that is held. */
  #text = "";
  #shown = 0;
  /** The length that the text must reach before it is searched again. */
  #due = 0;

  constructor(redactor: Redactor, scope: Scope = "all") {
    this.#redactor = redactor;
    this.#scope = scope;
  }

  /** Takes the next piece, and returns what is safe to show now. */
  push(chunk: string): string {
    this.#text += chunk;
    if (this.#text.length < this.#due) return "";
    const shown = this.#showUpTo(this.#openEnd(), GROWTH);
    // A long stretch that is held is searched only as it grows by a share, which keeps the time linear.
    const held = this.#text.length - this.#shown;
    this.#due = held > 2 * LONGEST_VALUE ? this.#text.length + held / 4 : 0;
    return shown;
  }

  /** For a break in the text: returns all that is held, but for a secret that may have begun. */
  pause(): string {
    this.#due = 0;
    const value = this.#scope === "all" ? OPEN_VALUE.exec(this.#text.slice(-LONGEST_VALUE)) : null;
    // The search takes no start this short for a secret, because it would cut out ordinary words.
    const stub = SHORT_WORDS.map((word) => word.exec(this.#text.slice(-3))?.[0] ?? "").find((word) =>
      this.#redactor.startsKnown(word),
    );
    const held = Math.max(value?.[0].length ?? 0, stub?.length ?? 0, this.#encodedStart());
    return this.#showUpTo(this.#text.length - held, 1);
  }

  /** Returns the rest. If the text was `cutShort`, a start of a secret goes too. What is pushed next is a new text. */
  end(cutShort = false): string {
    const cut = this.#text.length - (cutShort ? this.#encodedStart() : 0);
    const shown = this.#show(cut, this.#redactor.find(this.#text, cutShort, this.#scope));
    const rest = cut < this.#text.length && !shown.endsWith(REDACTED) ? shown + REDACTED : shown;
    [this.#text, this.#shown, this.#due] = ["", 0, 0];
    return rest;
  }

  /** How much of the text's end is the start of a secret that stops inside an escape or inside base64. */
  #encodedStart(): number {
    const tail = this.#text.slice(-LOOK_BACK);
    const begun = (text: string): Secret | undefined =>
      this.#redactor.find(text, true, this.#scope).find(({ end }) => end === text.length);
    const stem = tail.replace(OPEN_ESCAPE, "");
    const escaped = stem === tail ? undefined : begun(stem);
    if (escaped) return tail.length - escaped.start;
    const run = tail.split(/[^\w+/-]/).at(-1) as string;
    return run.length >= 4 && begun(Buffer.from(run, "base64").toString("latin1")) ? run.length : 0;
  }

  /** Where the part begins that more text could turn into a secret: the last word, or a value in the last line. */
  #openEnd(): number {
    const text = this.#text;
    const least = Math.max(this.#shown, text.length - LONGEST_WORD);
    let start = text.endsWith("\n") ? text.length : Math.max(text.length - 2, least);
    if (this.#scope === "all") {
      const line = text.slice(-LONGEST_VALUE).split("\n").at(-1) as string;
      const mark = line.search(VALUE_MARK);
      if (mark >= 0) start = Math.min(start, text.length - line.length + mark);
    }
    const heading = KEY_HEADING.exec(text.slice(-GROWTH));
    if (heading) start = Math.min(start, text.length - heading[0].length);
    while (start > least && isInWord(text.charCodeAt(start - 1))) start--;
    return start;
  }

  #showUpTo(limit: number, growth: number): string {
    if (limit <= this.#shown) return "";
    const text = this.#text;
    let cut = limit;
    const suspects = this.#redactor.find(text, true, this.#scope).reverse();
    for (const { kind, start, end, context } of suspects) {
      const mayGrow = text.length - Math.max(end, context.end) < (kind === "private key" ? GROWTH : growth);
      if (end > cut || mayGrow) cut = Math.min(cut, start);
    }
    if (cut <= this.#shown) return "";
    const shown = this.#show(cut, suspects.length > 0 ? this.#redactor.find(text, false, this.#scope) : []);
    const context = contextIn(text.slice(0, cut), suspects);
    [this.#text, this.#shown] = [context + text.slice(cut), context.length];
    return shown;
  }

  #show(cut: number, secrets: Secret[]): string {
    let shown = "";
    let reached = this.#shown;
    for (const { start, end } of secrets) {
      if (end <= reached || start >= cut) continue;
      shown += this.#text.slice(reached, Math.max(start, reached)) + REDACTED;
      reached = end;
    }
    return shown + this.#text.slice(reached, Math.max(cut, reached));
  }
}

/** What is kept of shown text: its end, and the first lines of a table or a block whose secrets reach that far. */
function contextIn(shown: string, secrets: Secret[]): string {
  const from = Math.max(0, shown.length - LOOK_BACK);
  const opening = secrets.find(({ end, context }) => end > from && context.start < from)?.context.start;
  if (opening === undefined) return shown.slice(from);
  const lineAt = (at: number): number => shown.lastIndexOf("\n", at) + 1;
  const start = Math.max(lineAt(opening - 1), opening - LONGEST_VALUE);
  const [headEnd, tailStart] = [lineAt(opening + LOOK_BACK), Math.max(lineAt(from), from - LOOK_BACK)];
  return headEnd < tailStart ? shown.slice(start, headEnd) + shown.slice(tailStart) : shown.slice(start);
}

/** Scripts without spaces have no words to wait for, but half of a surrogate pair waits for its other half. */
function isInWord(code: number): boolean {
  return (code > 0x20 && code < 0x7f) || (code >= 0xd800 && code < 0xdc00);
}
