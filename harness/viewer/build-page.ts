import { basename, isAbsolute } from "node:path";
import { align } from "../recording/diff/align.ts";
import { unnumbered } from "../recording/diff/ids.ts";
import type { Diff } from "../recording/diff.ts";
import type { Row } from "../report/timeline/row.ts";
import { noiseText } from "../report/timeline/rows.ts";
import type { Arranged } from "../report/timeline.ts";
import type { Entry } from "../wire/entry.ts";
import { stringifyExact } from "../wire/exact-json.ts";
import { InputError } from "../wire/input-error.ts";
import { html } from "./html.ts";
import type { Band, Pane } from "./page.ts";

// A page holds each text twice, and neither Node nor a browser takes a string of much more than 500 million characters.
const MOST_CHARACTERS = 100 * 2 ** 20;

/** The page for one conversation. */
export function showHtml(arranged: Arranged): string {
  return html({ panes: [paneOf(arranged, MOST_CHARACTERS)] });
}

/** The page for two normalised conversations, side by side, with each difference under the rows that it concerns. */
export function diffHtml(sides: Arranged[], { differences, counts, total }: Diff): string {
  const panes = sides.map((side) => paneOf(side, MOST_CHARACTERS / 2));
  const [old = [], now = []] = panes.map(({ rows }) => rows.map(alignable));
  const bandAt = [new Map<number | string, Band>(), new Map<number | string, Band>()] as const;
  const bands = align(old, now).map((pair) => {
    const differs = pair.moved || pair.before?.fingerprint !== pair.after?.fingerprint;
    const band: Band = { rows: [pair.before?.index ?? null, pair.after?.index ?? null] };
    if (differs && total > 0) band.changed = true;
    for (const key of pair.before?.keys ?? []) bandAt[0].set(key, band);
    for (const key of pair.after?.keys ?? []) bandAt[1].set(key, band);
    return band;
  });
  for (const difference of differences) {
    const outcome = `outcome ${difference.turn}`;
    const band = bandAt[1].get(difference.afterLine ?? "") ?? bandAt[0].get(difference.beforeLine ?? "");
    const target = band ?? bandAt[1].get(outcome) ?? bandAt[0].get(outcome);
    if (target) Object.assign(target, { changed: true, differences: [...(target.differences ?? []), difference] });
  }
  return html({ panes, comparison: { bands, counts } });
}

function alignable(
  { from, kind, label, summary, text, status, lines, turn, role }: Row,
  index: number,
): { subject: string; fingerprint: string; index: number; keys: (number | string)[] } {
  if (kind === "outcome") return { subject: kind, fingerprint: label, index, keys: [`outcome ${turn}`] };
  const subject = `${from} ${kind === "tool" ? kind : label} ${role === "response"}`;
  return { subject, fingerprint: unnumbered([subject, summary, status, text].join("\n")), index, keys: lines };
}

function paneOf({ timeline, entries }: Arranged, limit: number): Pane {
  const raw: Record<number, string> = {};
  let size = 0;
  for (const entry of entries) {
    const text = rawText(entry);
    // One step of raw bytes may hold several lines.
    raw[entry.line] = entry.line in raw ? `${raw[entry.line]}\n${text}` : text;
    size += text.length;
    if (size > limit) {
      const cause = `this is more than a page can hold (${limit / 2 ** 20} MiB). Leave out --html, or use a part of it.`;
      throw new InputError(cause, { file: timeline.file });
    }
  }
  // The folders above it would tell the readers of a bug report about the machine that it came from.
  const { file } = timeline;
  return { ...timeline, file: isAbsolute(file) ? basename(file) : file, raw };
}

function rawText(entry: Entry): string {
  if (entry.kind === "message") return stringifyExact(entry.message);
  if (entry.kind === "noise") return noiseText(entry.content);
  const { line: _, ...rest } = entry;
  return JSON.stringify(rest);
}
