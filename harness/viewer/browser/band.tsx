import type { JSX } from "preact";
import type { Difference } from "../../recording/diff.ts";
import { clip, clipBoth, grouped } from "../../report/clip.ts";
import type { Row } from "../../report/timeline/row.ts";
import { stringifyExact } from "../../wire/exact-json.ts";
import type { Band, Page, Pane } from "../page.ts";
import { Card } from "./card.tsx";

const MOST_DIFFERENCES = 20;

interface BandProps {
  page: Page;
  band: Band;
  onJump(side: number, row: number): void;
}

/** A row in its side's lane, or in a comparison the two rows that correspond. */
export function BandContent({ page, band, onJump }: BandProps): JSX.Element {
  const cards = page.panes.map((pane, side) => {
    const row = pane.rows[band.rows[side] ?? -1];
    return row && <Card row={row} pane={pane} onJump={(target) => onJump(side, target)} />;
  });
  if (!page.comparison) {
    const row = (page.panes[0] as Pane).rows[band.rows[0] as number] as Row;
    if (row.kind === "outcome") return <>{cards}</>;
    return (
      <>
        <div class={`spine from-${row.from}`}>
          <span title={`line ${row.lines[0]}, from the ${row.from}`}>{row.lines[0]}</span>
        </div>
        {cards}
      </>
    );
  }
  const { differences = [] } = band;
  return (
    <>
      {cards.map((card, side) => (
        <div class={`cell ${side === 0 ? "before" : "after"} ${card ? "" : "gap"}`}>{card}</div>
      ))}
      {differences.length > 0 && (
        <ul class="differences">
          {differences.slice(0, MOST_DIFFERENCES).map((difference) => (
            <Change {...difference} />
          ))}
          {differences.length > MOST_DIFFERENCES && (
            <li>… and {grouped(differences.length - MOST_DIFFERENCES)} more</li>
          )}
        </ul>
      )}
    </>
  );
}

function Change({ rank, change, subject, path, before, after }: Difference): JSX.Element {
  const [old, now] = clipBoth(stringifyExact(before ?? null), stringifyExact(after ?? null), 160);
  const isWhole = !path && change !== "changed";
  return (
    <li>
      <span class="badge">{rank}</span> {clip(path || subject, 160)} {isWhole && change}
      {!isWhole && before !== undefined && <del>{old}</del>} {!isWhole && after !== undefined && <ins>{now}</ins>}
    </li>
  );
}
