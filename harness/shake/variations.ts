import * as fc from "fast-check";
import { lint } from "../protocol/lint.ts";
import { readConversation } from "../recording/conversation.ts";
import type { Recording } from "../recording/format.ts";
import { sourceOf } from "../replay/script.ts";
import { KINDS, type KindName, kindNamed } from "./changes.ts";
import { type Draft, paced, type Slot } from "./draft.ts";

/** A change to make. It names its line, so that taking another change away does not move it. */
export interface Change {
  kind: KindName;
  line: number;
  amount: number;
}

/** A script after some changes. */
export interface Variation {
  /** `pace` multiplies the pauses that keep frames apart. */
  script(pace: number): Recording;
  /** What was changed. A change that no longer fitted, or that would break a rule, was left out. */
  changes: { kind: KindName; line: number; description: string }[];
  breaksUpText: boolean;
}

const MAX_CHANGES = 10;

/** Lists of changes that fit the draft. A list shrinks by losing changes. */
export function changeLists({ slots }: Draft): fc.Arbitrary<Change[]> | undefined {
  const choices = (Object.keys(KINDS) as KindName[]).flatMap((kind) => {
    const lines = slots
      .filter((slot, at) => slot.free && kindNamed(kind).fits(slot, at, slots))
      .map(({ line }) => line);
    if (lines.length === 0) return [];
    const line = fc.nat(lines.length - 1).map((index) => lines[index] as number);
    return fc.record({ kind: fc.constant(kind), line, amount: fc.nat(9999) });
  });
  if (choices.length === 0) return undefined;
  return fc.noBias(fc.array(fc.noShrink(fc.oneof(...choices)), { minLength: 1, maxLength: MAX_CHANGES, size: "max" }));
}

/** Makes the variations of one draft. None has a `lint` finding that the draft does not have. */
export function varier(draft: Draft): (changes: readonly Change[]) => Variation {
  const scriptOf = (slots: Slot[], pace: number): Recording => ({ header: draft.header, steps: paced(slots, pace) });
  const faultsOf = (slots: Slot[]): string[] =>
    lint(readConversation(sourceOf(scriptOf(slots, 1))).entries).map(({ id }) => id);
  const known = new Set(faultsOf(draft.slots));
  return (wanted) => {
    let { slots } = draft;
    const changes: Variation["changes"] = [];
    for (const { kind, line, amount } of wanted) {
      const { fits, apply } = kindNamed(kind);
      const tried = [...slots];
      const at = tried.findIndex(
        (slot, index) => slot.line === line && slot.free && slot.frame && fits(slot, index, tried),
      );
      if (at < 0) continue;
      const description = apply(tried, at, amount);
      if (!faultsOf(tried).every((id) => known.has(id))) continue;
      slots = tried;
      changes.push({ kind, line, description });
    }
    const breaksUpText = changes.some(({ kind }) => kindNamed(kind).breaksUpText);
    return { script: (pace) => scriptOf(slots, pace), changes, breaksUpText };
  };
}
