import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { counted } from "../../report/clip.ts";
import type { Row } from "../../report/timeline/row.ts";
import type { Pane } from "../page.ts";
import { Long, Marked } from "./text.tsx";

const FRAMES_AT_FIRST = 20;

/** The raw frames behind the selected rows. */
export function Inspector({ rows, onClose }: { rows: { row: Row; pane: Pane }[]; onClose(): void }): JSX.Element {
  const [count, setCount] = useState(FRAMES_AT_FIRST);
  return (
    <aside aria-label="Raw frames">
      <div class="title">
        <b>{rows[0]?.row.kind === "outcome" ? "Evidence" : "Raw frames"}</b>
        <button type="button" onClick={onClose}>
          Close <kbd>Esc</kbd>
        </button>
      </div>
      {rows.map(({ row, pane }) => (
        <>
          {row.lines.slice(0, count).map((line) => (
            <RawFrame place={`${pane.file}:${line}`} text={pane.raw[line] ?? ""} />
          ))}
          {row.lines.length > count && (
            <button type="button" class="more" onClick={() => setCount(count * 10)}>
              {counted(row.lines.length - count, "more frame")}
            </button>
          )}
        </>
      ))}
    </aside>
  );
}

function RawFrame({ place, text }: { place: string; text: string }): JSX.Element {
  const indented = useMemo(() => indent(text), [text]);
  return (
    <section>
      <div class="title">
        <span class="aside">
          <Marked text={place} />
        </span>
        <button type="button" onClick={() => navigator.clipboard.writeText(text)}>
          Copy
        </button>
      </div>
      <pre>
        <Long text={indented} limit={{ characters: 20_000, lines: 400 }} />
      </pre>
    </section>
  );
}

function indent(text: string): string {
  try {
    const value = JSON.parse(text);
    // Parsing rounds a very long number, and a raw frame must not say what was never sent.
    return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}
