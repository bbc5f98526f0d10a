import type { Difference } from "../recording/diff.ts";
import type { Timeline } from "../report/timeline/row.ts";

/** All that the viewer shows. It travels inside the page as JSON. */
export interface Page {
  /** One conversation, or the two that are compared. */
  panes: Pane[];
  comparison?: Comparison | undefined;
}

export interface Pane extends Timeline {
  /** The frames as text, by line. */
  raw: Record<number, string>;
}

export interface Comparison {
  bands: Band[];
  counts: Record<string, number>;
}

/** What stands at one height of the page: a row of each pane, by index, where it has one. */
export interface Band {
  rows: (number | null)[];
  changed?: true | undefined;
  differences?: Difference[] | undefined;
}
