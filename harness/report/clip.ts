import { shorten } from "../wire/excerpt.ts";
import { printable } from "./printable.ts";

/** Foreign text on one line of at most about `width` characters, safe for a terminal. */
export function clip(text: string, width: number): string {
  return printable(text.length > width ? shorten(text, width - 1) : text).replace(/\s*\n\s*/g, " ");
}

/** Two long texts, each cut to the part where they first differ. */
export function clipBoth(before: string, after: string, width: number): [string, string] {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(before.length, after.length) > width ? Math.max(0, same - Math.floor(width / 3)) : 0;
  const cut = (text: string): string => clip(start ? `…${text.slice(start, start + width)}` : text, width);
  return [cut(before), cut(after)];
}

/** A number with its noun, such as "1 turn" or "1,200 frames". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A whole number with commas, the same in every locale. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}
