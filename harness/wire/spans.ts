import { type Edit, type Spellings, spliced } from "./spellings.ts";

/** A stretch of text, from `start` up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A value that was found in text. */
export interface Found extends Span {
  /** The whole stretch that had to be seen to know the value, such as `Bearer ` and the token after it. */
  context: Span;
}

/** Sorts by position, and of those that overlap keeps the first, or the longest of those that start together. */
export function withoutOverlaps<Value extends Span>(spans: Value[]): Value[] {
  if (spans.length < 2) return spans;
  let reached = 0;
  return spans
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => {
      if (start < reached) return false;
      reached = end;
      return true;
    });
}

/** Replaces sorted spans of `text`, and passes what lies between them through `between`. */
export function replaceSpans<Value extends Span>(
  text: string,
  spans: Value[],
  replacement: (span: Value) => string,
  between: (literal: string) => string = (literal) => literal,
  spellings?: Spellings,
): string {
  const edits: Edit[] = [];
  const passBetween = (start: number, end: number): void => {
    const literal = text.slice(start, end);
    const changed = between(literal);
    if (changed !== literal) edits.push({ start, end, text: changed });
  };
  let reached = 0;
  for (const span of spans) {
    passBetween(reached, span.start);
    edits.push({ start: span.start, end: span.end, text: replacement(span) });
    reached = span.end;
  }
  passBetween(reached, text.length);
  const result = spliced(text, edits);
  spellings?.follow(text, edits, result);
  return result;
}

/** Where a sticky `pattern` ends if it matches at `at`, or -1. */
export function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** A regular expression's source that matches exactly `text`. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
