import * as z from "zod";
import { readJson } from "../files/read.ts";
import { checkShape } from "../wire/shape.ts";

// The two files that budgets use. They are only ever parsed as JSON and checked against these shapes.

const count = z.int().min(0);
const size = { bytes: count, frames: count, largestFrame: count };
const sizes = z.optional(z.strictObject({ ...size, turns: z.array(z.strictObject(size)) }));
const limits = z.strictObject(size).partial();

const CEILINGS = z.record(z.string(), limits.extend({ turn: z.optional(limits) }));
const BASELINE = z.strictObject({
  acpReplayBaseline: z.literal(1),
  files: z.record(
    z.string(),
    z.strictObject({ golden: z.optional(z.string()), recording: sizes, host: sizes, agent: sizes }),
  ),
});

/** Limits by glob. `turn` holds for each turn by itself. */
export type Ceilings = z.infer<typeof CEILINGS>;

/** What an earlier run measured, by file. */
export type Baseline = z.infer<typeof BASELINE>;

export function readCeilings(file: string): Ceilings {
  const advice = 'Ceilings look like {"*": {"bytes": 50000, "frames": 200, "turn": {"largestFrame": 9000}}}.';
  return checkShape(CEILINGS, readJson(file), advice, { file });
}

export function readBaseline(file: string): Baseline {
  const advice = "This is no baseline that this release reads. Name another file, and verify writes one there.";
  return checkShape(BASELINE, readJson(file), advice, { file });
}
