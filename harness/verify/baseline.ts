import type { Baseline } from "./budget-files.ts";
import { type Ceiling, limitOf } from "./ceilings.ts";
import type { FileResult } from "./result.ts";
import { type Figure, figuresOf } from "./sizes.ts";

/** A figure of this run, beside the baseline's and its ceiling. */
export interface BudgetRow extends Figure {
  file: string;
  baseline: number | undefined;
  ceiling: number | undefined;
}

/** A golden that is not what it was, or not what its recording says. */
export interface GoldenChange {
  file: string;
  how: "differs from its recording" | "rewritten by this run" | "changed since the baseline" | "new since the baseline";
  details: string | undefined;
}

export function budgetRows(
  results: readonly FileResult[],
  baseline: Baseline | undefined,
  ceilings: ReadonlyMap<string, Ceiling> | undefined,
): BudgetRow[] {
  return results.flatMap(({ file, sizes }) => {
    const earlier = new Map(figuresOf(baseline?.files[file] ?? {}).map(({ name, value }) => [name, value]));
    const ceiling = ceilings?.get(file);
    return figuresOf(sizes).map((figure) => ({
      file,
      ...figure,
      baseline: earlier.get(figure.name),
      ceiling: limitOf(ceiling, figure),
    }));
  });
}

/** In a pull request the goldens are up to date already, and only the baseline tells which of them it changed. */
export function goldenChanges(results: readonly FileResult[], baseline: Baseline | undefined): GoldenChange[] {
  return results.flatMap(({ file, checks, golden }): GoldenChange[] => {
    const { status, details } = checks.find(({ id }) => id === "golden") ?? {};
    if (details) {
      return [{ file, how: status === "pass" ? "rewritten by this run" : "differs from its recording", details }];
    }
    const earlier = baseline?.files[file]?.golden;
    if (!baseline || golden === undefined || golden === earlier) return [];
    return [{ file, how: earlier ? "changed since the baseline" : "new since the baseline", details }];
  });
}

/** The baseline after this run. A file that failed, or that another shard checks, keeps its old figures. */
export function baselineText(results: readonly FileResult[], old: Baseline | undefined): string {
  const files = new Map(Object.entries(old?.files ?? {}));
  for (const { file, status, golden, sizes } of results) {
    if (status !== "fail") files.set(file, { ...files.get(file), golden, ...sizes });
  }
  // One file a line, so that it reads well in a diff.
  const lines = [...files.keys()].sort().map((file) => `  ${JSON.stringify(file)}: ${JSON.stringify(files.get(file))}`);
  return `{"acpReplayBaseline": 1, "files": {\n${lines.join(",\n")}\n}}\n`;
}
