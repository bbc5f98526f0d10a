import { stringifyExact } from "./exact-json.ts";

/** A peer's value as it appears in a message. */
export function spell(value: unknown): string {
  return value === undefined ? "nothing" : stringifyExact(value);
}

/** At most `length` characters of a text, with a mark if it goes on. The cut splits no character. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
