import { classify } from "../classify/classify.ts";
import type { AcpDialect } from "../classify/dialect.ts";
import { describeResult, type TurnResult } from "../classify/result.ts";
import { lint } from "../protocol/lint.ts";
import { readAsWritten } from "../recording/as-written.ts";
import { readConversation } from "../recording/conversation.ts";
import type { Source } from "../recording/source.ts";
import { redactedEntries } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Entry } from "../wire/entry.ts";
import { nameOf } from "./timeline/describe.ts";
import type { Row, Timeline } from "./timeline/row.ts";
import { RowBuilder } from "./timeline/rows.ts";

/** A timeline, with the entries that it shows. */
export interface Arranged {
  timeline: Timeline;
  entries: Entry[];
}

/** Arranges a conversation for reading. It is redacted first, because what is shown ends up in bug reports. */
export function arrange(source: Source, dialect: AcpDialect, redactor: Redactor): Arranged {
  const { header, racing, entries: sampled } = readConversation(source);
  const written = [...readAsWritten(source).entries];
  const shown = redactedEntries(written, redactor);
  const entries = [...shown];
  // The rules need a sample in each placeholder's place. A reader would take it for what was said.
  // A sample is no secret, so that copy needs redacting only if the first did.
  const judged = header ? [...(shown === written ? sampled : redactedEntries([...sampled], redactor))] : entries;

  const builder = new RowBuilder();
  const rowAt = new Map(entries.map((entry) => [entry.line, builder.push(entry)]));
  for (const { line, ...finding } of lint(judged, { racing })) {
    const row = rowAt.get(line) ?? builder.rows.at(-1);
    if (row) row.findings = [...(row.findings ?? []), finding];
  }
  const { host, agent, version } = builder.peers;
  const timeline = {
    file: source.file,
    host: nameOf(host),
    agent: nameOf(agent),
    protocol: version,
    frames: entries.filter(({ kind }) => kind === "message").length,
    rows: withOutcomes(builder.rows, classify(judged, { dialect })),
  };
  return { timeline, entries };
}

/** Puts each outcome after the last row of its turn, or after its evidence if that comes later. */
function withOutcomes(rows: Row[], results: TurnResult[]): Row[] {
  const lastOfTurn = new Map(rows.map(({ turn, lines }) => [turn, lines[0] as number]));
  const placed = results.map((result) => {
    const end = result.turn === undefined ? 0 : (lastOfTurn.get(result.turn + 1) ?? 0);
    return { row: outcomeRow(result), line: Math.max(end, result.evidence.line) };
  });
  // The sort is stable, so an outcome follows every row of its line.
  const all = [...rows.map((row) => ({ row, line: row.lines[0] as number })), ...placed];
  const merged = all.sort((a, b) => a.line - b.line).map(({ row }) => row);
  const places = merged.flatMap(({ kind }, index) => (kind === "outcome" ? [] : index));
  for (const row of rows) if (row.pair !== undefined) row.pair = places[row.pair];
  return merged;
}

function outcomeRow(result: TurnResult): Row {
  const { turn, outcome, message, evidence } = result;
  return {
    from: "agent",
    kind: "outcome",
    label: describeResult(result),
    summary: `line ${evidence.line}, ${evidence.source.replaceAll("_", " ")}: ${evidence.rule}`,
    text: message,
    failed: outcome === "break" || undefined,
    turn: turn === undefined ? undefined : turn + 1,
    lines: [evidence.line],
  };
}
