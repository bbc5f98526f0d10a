import { type Difference, RANKS } from "../recording/diff.ts";
import { stringifyExact } from "../wire/exact-json.ts";

/** A difference, and the scenarios that show it. */
export interface SharedDifference extends Omit<Difference, "turn" | "beforeLine" | "afterLine"> {
  scenarios: string[];
}

/** Each difference once, the weightiest first. A change in the handshake would otherwise fill the report. */
export function mergeDifferences(runs: readonly { name: string; differences?: Difference[] }[]): SharedDifference[] {
  const merged = new Map<string, SharedDifference>();
  for (const { name, differences = [] } of runs) {
    for (const { turn: _, beforeLine: __, afterLine: ___, ...difference } of differences) {
      const key = stringifyExact(difference);
      const shared = merged.get(key) ?? { ...difference, scenarios: [] };
      if (!shared.scenarios.includes(name)) shared.scenarios.push(name);
      merged.set(key, shared);
    }
  }
  return [...merged.values()].sort((a, b) => RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank));
}
