import { Connection } from "../protocol/connection.ts";
import { unnumbered } from "../recording/diff/ids.ts";
import type { Compared, Difference } from "../recording/diff.ts";
import type { Header, Step } from "../recording/format.ts";
import { kindOfField } from "../recording/normalise/fields.ts";
import { escapeText, sampleOf } from "../recording/placeholders.ts";
import { RACING_KINDS, racingKindOf } from "../recording/racing.ts";
import { entryOfStep } from "../recording/steps.ts";
import { Bindings } from "../replay/player/bindings.ts";

// Revision 1 of the normaliser did not keep where a racing frame came, nor what looked changeable in content. A live
// agent cannot be held to either.

/** What stands in content for such a value, once the file has been normalised again. */
const LOST = new RegExp(
  [
    String.raw`\{\{(?:time|epoch|unixtime|(?:session|message|tool|terminal|uuid)\.\d+)\}\}`,
    String.raw`${String(sampleOf("uuid")).slice(0, -12)}\d{12}`,
    String.raw`(?<=(?:localhost|127\.0\.0\.1|\[::1\]):)49[12]\d\d`,
  ].join("|"),
  "g",
);

export function isOfFirstRevision(header: Header | undefined): boolean {
  return (header?.migratedFrom ?? header?.normaliser) === 1;
}

/** One side of a comparison with its racing frames at the end of each turn, sorted by kind and without repeats. */
export function withRacersLast(side: Compared): Compared {
  const connection = new Connection();
  const steps: Step[] = [];
  const held = new Map(RACING_KINDS.map((kind) => [kind, [] as Step[]]));
  const release = (): void => {
    for (const racers of held.values()) steps.push(...racers.splice(0));
  };
  for (const step of side.recording.steps) {
    const frame = connection.take(entryOfStep(step));
    const kind = frame && racingKindOf(frame);
    const racers = kind && held.get(kind);
    if (frame?.ends.length) release();
    if (!racers) steps.push(step);
    else if (JSON.stringify(racers.at(-1)) !== JSON.stringify(step)) racers.push(step);
  }
  release();
  return { ...side, recording: { ...side.recording, steps } };
}

/** Whether a difference lies only in values that the file did not keep. */
export function isInLostValue({ path, before, after }: Difference): boolean {
  if (after === undefined) return false;
  if (typeof before === "number") {
    const kind = kindOfField(path.slice(path.lastIndexOf(".") + 1), before);
    const isSample =
      kind === "pid" ? before >= Number(sampleOf(kind)) : kind === "duration" && before === sampleOf(kind);
    return typeof after === "number" && isSample;
  }
  if (typeof before !== "string" || (typeof after === "string" && unnumbered(before) === unnumbered(after)))
    return false;
  // The placeholders that remain are compared as text.
  const pattern = before.split(LOST).map(escapeText);
  return pattern.length > 1 && new Bindings("").fits(pattern.join("{{any}}"), after);
}
