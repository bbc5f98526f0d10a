import { existsSync } from "node:fs";
import { junitXml } from "../../report/junit.ts";
import { baselineText } from "../../verify/baseline.ts";
import { type Budgets, ceilingsByFile } from "../../verify/ceilings.ts";
import { markdown } from "../../verify/markdown.ts";
import type { FileResult } from "../../verify/result.ts";
import type { FlagValues } from "./command.ts";
import type { Output } from "./output.ts";

/** The flags of `verify` that concern budgets and reports. */
export const REPORT_OPTIONS = {
  ceilings: { value: "FILE", help: "Enforce the limits on bytes and frames in this JSON file" },
  baseline: { value: "FILE", help: "Compare sizes and goldens with this file. It is written if it is missing" },
  markdown: { value: "FILE", help: "Write the report for a pull request" },
  junit: { value: "FILE", help: "Write a JUnit XML report" },
} as const;

type Flags = FlagValues<typeof REPORT_OPTIONS> & { update?: boolean };

/** Reads both files before anything runs, so that a fault in one costs no time. */
export async function readBudgets({ ceilings, baseline }: Flags, files: readonly string[]): Promise<Budgets> {
  if (ceilings === undefined && baseline === undefined) return { ceilings, baseline };
  const { readBaseline, readCeilings } = await import("../../verify/budget-files.ts");
  return {
    ceilings: ceilings === undefined ? undefined : ceilingsByFile(readCeilings(ceilings), ceilings, files),
    baseline: baseline !== undefined && existsSync(baseline) ? readBaseline(baseline) : undefined,
  };
}

/** Writes what the flags ask for, and returns the baseline's path if that was written too. */
export async function writeReports(
  flags: Flags,
  results: readonly FileResult[],
  { baseline, ceilings }: Budgets,
  output: Output,
): Promise<string | undefined> {
  const inputs = [...results.map(({ file }) => file), flags.ceilings ?? ""];
  const isStale = flags.update ? baselineText(results, baseline) !== baselineText([], baseline) : false;
  const written = !baseline || isStale ? flags.baseline : undefined;
  if (written !== undefined) output.writeReport(written, baselineText(results, baseline), inputs);
  inputs.push(flags.baseline ?? "");
  if (flags.markdown !== undefined)
    output.writeReport(flags.markdown, markdown(results, { baseline, ceilings }, flags.baseline), inputs);
  if (flags.junit !== undefined) {
    const cases = results.flatMap(({ file, checks }) => checks.map((check) => ({ ...check, suite: file })));
    output.writeReport(flags.junit, await junitXml("acp-replay verify", cases), inputs);
  }
  return written;
}
