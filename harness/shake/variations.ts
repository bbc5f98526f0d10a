import * as fc from "fast-check";
import { lint } from "../protocol/lint.ts";
import { readConversation } from "../recording/conversation.ts";
import { sourceOf } from "../replay/script/script.ts";
import { KINDS, type KindName } from "./changes.ts";
import { type Draft, type DraftStep, paced } from "./draft.ts";

/** A change to make. It names its line, so that taking another change away does not move it. */
export interface Change {
  kind: KindName;
  line: number;
  amount: number;
}

/** A script after some changes. */
export interface Variation {
  draft: Draft;
  /** What was changed. A change that no longer fitted, or that would break a rule, was left out. */
  changes: (Change & { description: string })[];
  breaksUpText: boolean;
}

const MAX_CHANGES = 10;
const KIND_NAMES = Object.keys(KINDS) as KindName[];

/** Lists of changes that fit the draft. */
export function changeLists({ slots }: Draft): fc.Arbitrary<Change[]> | undefined {
  const choices = KIND_NAMES.flatMap((kind) => {
    const lines = slots.filter((slot, at) => slot.free && KINDS[kind].fits(slot, at, slots)).map(({ line }) => line);
    if (lines.length === 0) return [];
    const line = fc.nat(lines.length - 1).map((index) => lines[index] as number);
    return fc.record({ kind: fc.constant(kind), line, amount: fc.nat(9999) });
  });
  if (choices.length === 0) return undefined;
  return fc.noBias(fc.array(fc.oneof(...choices), { minLength: 1, maxLength: MAX_CHANGES, size: "max" }));
}

/** What to try in place of a list that failed: a half, all but one, and then another change that does their work alone. */
export function smallerLists(changes: readonly Change[]): Change[][] {
  if (changes.length < 2) return [];
  const middle = changes.length >> 1;
  return [
    changes.slice(0, middle),
    changes.slice(middle),
    ...changes.map((_, index) => changes.toSpliced(index, 1)),
    ...changes.flatMap(({ line }) => KIND_NAMES.map((kind) => [{ kind, line, amount: 0 }])),
  ];
}

/** Changes as one word of a command line: `cut:7:3,delay:9:0`. */
export function spellChanges(changes: readonly Change[]): string {
  return changes.map(({ kind, line, amount }) => `${kind}:${line}:${amount}`).join(",");
}

/** Reads that word back, if it is one. */
export function parseChanges(word: string): Change[] | undefined {
  const changes = word.split(",").map((part) => {
    const [, kind, line, amount] = /^(\w+):(\d{1,9}):(\d{1,9})$/.exec(part) ?? [];
    return { kind: kind as KindName, line: Number(line), amount: Number(amount) };
  });
  return changes.every(({ kind }) => KIND_NAMES.includes(kind)) ? changes : undefined;
}

/** Makes the variations of one draft. None has a `lint` finding that the draft does not have. */
export function varier(draft: Draft): (changes: readonly Change[]) => Variation {
  const faultsOf = (slots: DraftStep[]): string[] =>
    lint(readConversation(sourceOf(paced({ ...draft, slots }, 1))).entries).map(({ id }) => id);
  const known = new Set(faultsOf(draft.slots));
  return (wanted) => {
    let { slots } = draft;
    const changes: Variation["changes"] = [];
    for (const { kind, line, amount } of wanted) {
      const { fits, apply } = KINDS[kind];
      const tried = [...slots];
      const at = tried.findIndex(
        (slot, index) => slot.line === line && slot.free && slot.frame && fits(slot, index, tried),
      );
      if (at < 0) continue;
      const description = apply(tried[at] as DraftStep, at, tried, amount);
      if (!faultsOf(tried).every((id) => known.has(id))) continue;
      slots = tried;
      changes.push({ kind, line, amount, description });
    }
    const breaksUpText = changes.some(({ kind }) => KINDS[kind].breaksUpText);
    return { draft: { ...draft, slots }, changes, breaksUpText };
  };
}
