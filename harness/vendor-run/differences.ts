import { type Difference, RANKS } from "../recording/diff.ts";
import { stringifyExact } from "../wire/exact-json.ts";

/** A difference, with the messages and the scenarios that show it. `path` is the field in the first of them. */
export interface SharedDifference extends Omit<Difference, "subject" | "turn" | "beforeLine" | "afterLine"> {
  subjects: string[];
  scenarios: string[];
}

const ENVELOPE = /^(?:result|params\.update|params)\./;

/**
 * Each difference once, the weightiest first. A change in the handshake, or in the options that many messages repeat,
 * would otherwise fill the report.
 */
export function mergeDifferences(runs: readonly { name: string; differences?: Difference[] }[]): SharedDifference[] {
  const merged = new Map<string, SharedDifference>();
  for (const { name, differences = [] } of runs) {
    for (const { subject, turn: _, beforeLine: __, afterLine: ___, ...difference } of differences) {
      const { rank, change, path, before = null, after = null } = difference;
      const key = stringifyExact([rank, change, path.replace(ENVELOPE, "") || subject, before, after]);
      const shared = merged.get(key) ?? { ...difference, subjects: [], scenarios: [] };
      if (!shared.subjects.includes(subject)) shared.subjects.push(subject);
      if (!shared.scenarios.includes(name)) shared.scenarios.push(name);
      merged.set(key, shared);
    }
  }
  // Within a rank, what a turn consists of comes before command lists, usage and status.
  const weight = ({ rank, racing }: SharedDifference): number => 2 * RANKS.indexOf(rank) + (racing ? 1 : 0);
  return [...merged.values()].sort((a, b) => weight(a) - weight(b));
}
