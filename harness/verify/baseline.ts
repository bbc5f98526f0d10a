import type { Baseline } from "./budget-files.ts";
import type { FileResult } from "./result.ts";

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
