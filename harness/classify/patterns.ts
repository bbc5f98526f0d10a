import { added } from "../wire/maps.ts";
import { re2 } from "../wire/re2.ts";
import type { Span } from "../wire/spans.ts";
import { type AcpDialect, patternsOf } from "./dialect.ts";

type Search = (text: string) => Span | undefined;

// Line breaks at the start of a pattern stand before an opening, and may have been cut off.
const LINE_BREAKS = /^(?:\n|\\n)+(?![*+?{])/;

const shipped = new Set<string>();
const compiled = {
  anywhere: new Map<string, Search>(),
  atStart: new Map<string, Search>(),
  asWords: new Map<string, Search>(),
};

/**
 * Lets a shipped row's patterns run on the native engine, which needs no loading. A test holds them to bounded
 * repetition, so they are linear there too. Every other pattern runs on RE2.
 */
export function trustPatterns(row: AcpDialect): void {
  for (const pattern of patternsOf(row)) shipped.add(pattern);
}

/** The first match of a dialect's pattern in `text`, which has been through `plain`. Throws on a bad pattern. */
export function search(pattern: string, text: string, where: keyof typeof compiled = "anywhere"): Span | undefined {
  const known = compiled[where];
  return (known.get(pattern) ?? added(known, pattern, compile(pattern, where)))(text);
}

function compile(pattern: string, where: keyof typeof compiled): Search {
  return (shipped.has(pattern) ? native : linear)(sourceOf(pattern, where), where === "atStart");
}

function sourceOf(pattern: string, where: keyof typeof compiled): string {
  if (where === "atStart") return plain(pattern).replace(LINE_BREAKS, "\\n*");
  // `\b` would find no edge around Chinese or Cyrillic words.
  return where === "asWords" ? `(?:^|[^a-z])(?:${plain(pattern)})(?:$|[^a-z])` : plain(pattern);
}

/** Text with one spelling of the apostrophe and of the line end, so that a pattern needs only one. */
export function plain(text: string): string {
  if (!/[’\r]/.test(text)) return text;
  return text.replace(/’/g, "'").replace(/\r\n/g, "\n");
}

function native(pattern: string, atStart: boolean): Search {
  const expression = new RegExp(atStart ? `^(?:${pattern})` : pattern, "i");
  return (text) => {
    const found = expression.exec(text);
    return found ? { start: found.index, end: found.index + found[0].length } : undefined;
  };
}

function linear(pattern: string, atStart: boolean): Search {
  const RE2JS = re2();
  const expression = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE);
  return (text) => {
    const matcher = expression.matcher(text);
    return (atStart ? matcher.lookingAt() : matcher.find())
      ? { start: matcher.start(), end: matcher.end() }
      : undefined;
  };
}
