import * as fc from "fast-check";
import type { MatchLevel, Recording } from "../recording/format.ts";
import type { Source } from "../recording/source.ts";
import { type HostRun, runHost } from "../replay/run-host.ts";
import { InputError } from "../wire/input-error.ts";
import { KINDS } from "./changes.ts";
import { differenceOf, printsText } from "./compare.ts";
import { chunkText, type Draft, draftOf, withText } from "./draft.ts";
import { changeLists, type Variation, varier } from "./variations.ts";

export interface ShakeOptions {
  runs: number;
  seed: number;
  /** Goes straight to the variation that an earlier failure with this seed ended on. */
  path?: string | undefined;
  match?: MatchLevel | undefined;
  timeoutMs?: number | undefined;
  /** Called before each variation is played. */
  onRun?(count: number, shrinking: boolean): void;
}

export interface ShakeResult {
  /** How many variations were played before any shrinking. */
  runs: number;
  /** Whether the host prints the agent's text. If not, only the wire and the exit code were compared. */
  comparedText: boolean;
  failure?: {
    difference: string;
    /** None if the host fails the script as it is. */
    changes: Variation["changes"];
    script: Recording;
    path: string | undefined;
    stderr: string;
  };
}

// On a busy machine a short pause does not keep two writes apart, so a failure counts only if it recurs at a slow pace.
const SLOW = 6;

/** Plays legal variations of a script to a host, and shrinks the first that changes its result. */
export async function shake(source: Source, template: readonly string[], options: ShakeOptions): Promise<ShakeResult> {
  const { runs, seed, path, match, timeoutMs, onRun } = options;
  const play = (script: Recording): Promise<HostRun> => runHost(template, script, { match, timeoutMs });
  const playAsIs = (draft: Draft): Promise<HostRun> => play(varier(draft)([]).script(SLOW));

  let draft = draftOf(source);
  let plain = await playAsIs(draft);
  if (plain.timedOut || plain.verdict.status !== "consumed") {
    // The original has the lines that the user knows.
    const { verdict } = await runHost(template, source, { match, timeoutMs });
    const difference = verdict.status === "consumed" ? (differenceOf(plain, plain, false) as string) : verdict.message;
    const failure = {
      difference,
      changes: [],
      script: varier(draft)([]).script(SLOW),
      path: undefined,
      stderr: plain.stderr,
    };
    return { runs: 0, comparedText: false, failure };
  }
  const accented = withAccent(draft);
  const accentedRun = accented && (await playAsIs(accented));
  if (accentedRun && !differenceOf(plain, accentedRun, true)) [draft, plain] = [accented, accentedRun];

  const lists = changeLists(draft);
  if (!lists)
    throw new InputError("the agent sends no message here, so there is nothing to vary. Give another script.", source);
  const vary = varier(draft);
  let failure: ShakeResult["failure"];
  let played = 0;

  async function holds(variation: Variation): Promise<boolean> {
    onRun?.(++played, failure !== undefined);
    const differs = (run: HostRun): string | undefined => differenceOf(plain, run, variation.breaksUpText);
    if (!failure && !path && !differs(await play(variation.script(1)))) return true;
    const script = variation.script(SLOW);
    const run = await play(script);
    const difference = differs(run);
    if (difference) failure = { difference, changes: variation.changes, script, path: undefined, stderr: run.stderr };
    return !difference;
  }

  const details = await fc.check(
    fc.asyncProperty(lists, (changes) => holds(vary(changes))),
    { numRuns: path ? 1 : runs, seed, ...(path && { path, endOnFailure: true }) },
  );
  // What was thrown is a fault of the run itself, and says nothing of the host.
  if (details.failed && (!failure || details.errorInstance instanceof InputError)) throw details.errorInstance;
  if (failure) failure.path = details.counterexamplePath ?? undefined;
  return { runs: details.numRuns, comparedText: printsText(plain), failure };
}

/** A draft that is all ASCII has no character to split, so its first chunk gets one. */
function withAccent({ header, slots }: Draft): Draft | undefined {
  if (slots.some((slot) => slot.free && KINDS.character.fits(slot))) return undefined;
  const first = slots.find(
    (slot) => slot.frame?.updateKind === "agent_message_chunk" && slot.frame.turn && chunkText(slot),
  );
  return (
    first && { header, slots: slots.map((slot) => (slot === first ? withText(slot, `${chunkText(slot)}é`) : slot)) }
  );
}
