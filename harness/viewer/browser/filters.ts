import { isProblem, type Row } from "../../report/timeline/row.ts";
import type { Band, Page, Pane } from "../page.ts";

/** The switches above the timeline, each with the kinds of row that it shows. */
export const GROUPS: Record<string, Row["kind"][]> = {
  Messages: ["prompt", "text"],
  Thoughts: ["thought"],
  Tools: ["tool", "question"],
  Requests: ["call"],
  Status: ["status"],
  Process: ["process"],
};

export interface Filters {
  query: string;
  hidden: string[];
  /** Only problems, or in a comparison only differences. */
  notableOnly: boolean;
}

/** The rows of a band, each with its pane. */
export function rowsOf({ panes }: Page, { rows }: Band): { row: Row; pane: Pane }[] {
  return panes.flatMap((pane, side) => {
    const row = pane.rows[rows[side] ?? -1];
    return row ? { row, pane } : [];
  });
}

export function isNotable(page: Page, band: Band): boolean {
  return page.comparison ? Boolean(band.changed) : rowsOf(page, band).some(({ row }) => isProblem(row));
}

/** The indices of the bands to show. A search looks in every group, and in the raw frames too. */
export function visibleBands(page: Page, bands: Band[], { query, hidden, notableOnly }: Filters): number[] {
  const hiddenKinds = hidden.flatMap((group) => GROUPS[group] ?? []);
  const pattern = patternOf(query);
  const matches = (text: string | undefined): boolean => text !== undefined && Boolean(pattern?.test(text));
  return [...bands.keys()].filter((index) => {
    const band = bands[index] as Band;
    const notable = isNotable(page, band);
    if (notableOnly && !notable) return false;
    return rowsOf(page, band).some(({ row, pane }) => {
      if (!pattern) return notable || !hiddenKinds.includes(row.kind);
      const findings = row.findings?.flatMap(({ id, message }) => [id, message]) ?? [];
      const texts = [row.label, row.summary, row.text, ...findings];
      return texts.some(matches) || (row.kind !== "outcome" && row.lines.some((line) => matches(pane.raw[line])));
    });
  });
}

/** Finds the query as plain text, in any letter case. Its one group makes `split` keep the matches. */
export function patternOf(query: string): RegExp | undefined {
  return query ? new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i") : undefined;
}
