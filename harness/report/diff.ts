import { type Alignable, align } from "../recording/diff/align.ts";
import type { Diff, Difference } from "../recording/diff.ts";
import { stringifyExact } from "../wire/exact-json.ts";
import { asObject, isObject, type Json } from "../wire/json.ts";
import { clip, clipBoth, grouped } from "./clip.ts";
import { paint } from "./paint.ts";

export interface DiffStyle {
  /** How many differences of each rank are listed. */
  limit?: number;
  /** For text that goes into a file or into JSON: no colour, even on a terminal. */
  plain?: boolean;
}

const WIDTH = 110;
const LINE_WIDTH = 160;
const MOST_LINES = 20;

/** Differences as text, rank by rank. It is empty when there are none. */
export function diffText({ differences, counts }: Diff, { limit = 20, plain = false }: DiffStyle = {}): string {
  const colour: typeof paint = plain ? (_style, text) => text : paint;
  const lines: string[] = [];
  for (const [rank, count] of Object.entries(counts)) {
    if (count === 0) continue;
    lines.push(colour("bold", `${rank} (${grouped(count)})`));
    const listed = differences.filter((difference) => difference.rank === rank).slice(0, limit);
    let lastPlace = "";
    for (const difference of listed) {
      const place = placeOf(difference);
      if (place !== lastPlace) lines.push(`  ${place}`);
      lastPlace = place;
      lines.push(...changeLines(difference, colour).map((line) => `    ${line}`));
    }
    if (count > listed.length) lines.push(colour("dim", `  … and ${grouped(count - listed.length)} more`));
  }
  return lines.join("\n");
}

function placeOf({ turn, subject, beforeLine, afterLine }: Difference): string {
  const lines = [...new Set([beforeLine, afterLine])].filter(Boolean).join(" → ");
  return `${turn ? `turn ${turn}: ` : ""}${clip(subject, WIDTH)}${lines && ` (line ${lines})`}`;
}

function changeLines({ change, path, before, after }: Difference, colour: typeof paint): string[] {
  if (change === "moved") return ["moved"];
  const field = path && `${clip(path, WIDTH)}: `;
  const spell = (value: Json | undefined): string => stringifyExact((path ? value : gistOf(value)) ?? null);
  const [old, now] = clipBoth(spell(before), spell(after), WIDTH);
  if (change === "added") return [colour("green", `+ ${field}${now}`)];
  if (change === "removed") return [colour("red", `- ${field}${old}`)];
  if (field.length + old.length + now.length <= WIDTH)
    return [`${field}${colour("red", old)} → ${colour("green", now)}`];
  return [...(field ? [field.trimEnd()] : []), colour("red", `  - ${old}`), colour("green", `  + ${now}`)];
}

/** A whole message without the wrapping that every message has, which would fill the line. */
function gistOf(value: Json | undefined): Json | undefined {
  const { params } = asObject(value);
  if (!isObject(params)) return value;
  const { sessionId: _, sessionUpdate: __, _meta, ...gist } = isObject(params.update) ? params.update : params;
  return { ...gist, _meta };
}

/** Where two lists of JSON lines differ, without colour. It is empty when they are the same. */
export function linesDiffText(before: readonly string[], after: readonly string[]): string {
  if (before.length === after.length && before.every((line, index) => line === after[index])) return "";
  // Lines that start alike, as far as an event's type or a step's method, are shown as each other's changed form.
  const items = (lines: readonly string[]): Alignable[] =>
    lines.map((line) => ({ fingerprint: line, subject: line.slice(0, 60).split(",")[0] as string }));
  const changed = align(items(before), items(after)).filter(
    (pair) => pair.moved || pair.before?.fingerprint !== pair.after?.fingerprint,
  );
  const lines = changed.slice(0, MOST_LINES).flatMap((pair) => {
    const [old, now] = [pair.before?.fingerprint ?? "", pair.after?.fingerprint ?? ""];
    if (old === now) return `moved ${clip(now, LINE_WIDTH)}`;
    const [minus, plus] = clipBoth(old, now, LINE_WIDTH);
    return [...(old ? [`- ${minus}`] : []), ...(now ? [`+ ${plus}`] : [])];
  });
  if (changed.length > MOST_LINES) lines.push(`… and ${grouped(changed.length - MOST_LINES)} more`);
  return lines.join("\n");
}
