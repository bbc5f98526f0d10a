import { diffArrays } from "diff";
import { groupBy } from "../../wire/maps.ts";

/** Something that can be lined up with its counterpart. */
export interface Alignable {
  /** Equal for things of one sort, which may be each other's changed form. */
  subject: string;
  /** Equal for things of one sort that also have the same fields. */
  shape?: string;
  /** Equal for things that are the same. */
  fingerprint: string;
}

export interface Pair<Item> {
  before?: Item | undefined;
  after?: Item | undefined;
  /** Both exist, but not at the same place among the rest. */
  moved?: boolean;
}

// The search for the fewest edits costs their square. Past this many, items are paired by subject and position.
const MOST_EDITS = 1000;

/** Lines up two lists, so that each item is in one pair. The pairs follow the order of `after`. */
export function align<Item extends Alignable>(before: readonly Item[], after: readonly Item[]): Pair<Item>[] {
  return joinMoves(pairBy(["fingerprint", "shape"], before, after));
}

/** Pairs the longest run of items that agree in the first key, and what lies between them by the keys that follow. */
function pairBy<Item extends Alignable>(
  [key, ...looser]: (keyof Alignable)[],
  before: readonly Item[],
  after: readonly Item[],
): Pair<Item>[] {
  if (!key) return pairBySubject(before, after);
  const keys = (items: readonly Item[]): string[] => items.map((item) => item[key] ?? item.subject);
  const edits = diffArrays(keys(before), keys(after), { maxEditLength: MOST_EDITS });
  if (!edits) return pairBy(looser, before, after);
  const runs: Pair<Item>[][] = [];
  const done = { before: 0, after: 0 };
  const seen = { before: 0, after: 0 };
  const closeGap = (): void => {
    runs.push(pairBy(looser, before.slice(done.before, seen.before), after.slice(done.after, seen.after)));
  };
  for (const { added, removed, count } of edits) {
    if (added) seen.after += count;
    else if (removed) seen.before += count;
    else {
      closeGap();
      runs.push(Array.from({ length: count }, () => ({ before: before[seen.before++], after: after[seen.after++] })));
      Object.assign(done, seen);
    }
  }
  closeGap();
  return runs.flat();
}

function pairBySubject<Item extends Alignable>(before: readonly Item[], after: readonly Item[]): Pair<Item>[] {
  // Reversed, so that `pop` gives each group in its first order.
  const waiting = groupBy([...before.keys()].reverse(), (index) => (before[index] as Item).subject);
  const partners = after.map(({ subject }) => waiting.get(subject)?.pop());
  const taken = new Set(partners);
  const pairs: Pair<Item>[] = [];
  let next = 0;
  const passRemoved = (end: number): void => {
    for (; next < end; next++) if (!taken.has(next)) pairs.push({ before: before[next] });
  };
  for (const [index, partner] of partners.entries()) {
    if (partner === undefined) {
      pairs.push({ after: after[index] });
      continue;
    }
    const moved = partner < next;
    passRemoved(partner);
    pairs.push({ before: before[partner], after: after[index], moved });
  }
  passRemoved(before.length);
  return pairs;
}

/** An item that was removed in one place and added in another has moved. */
function joinMoves<Item extends Alignable>(pairs: Pair<Item>[]): Pair<Item>[] {
  const unpaired = pairs.filter(({ after }) => !after);
  const removed = groupBy(unpaired.reverse(), ({ before }) => (before as Item).fingerprint);
  for (const pair of pairs) {
    const origin = pair.after && !pair.before ? removed.get(pair.after.fingerprint)?.pop() : undefined;
    if (!origin) continue;
    Object.assign(pair, { before: origin.before, moved: true });
    origin.before = undefined;
  }
  return pairs.filter(({ before, after }) => before ?? after);
}
