import { globSync } from "tinyglobby";
import { grouped } from "../report/clip.ts";
import { InputError } from "../wire/input-error.ts";
import type { Baseline, Ceilings } from "./budget-files.ts";
import { nameOf } from "./find.ts";
import type { FileCheck, FileResult } from "./result.ts";
import { type Figure, figuresOf } from "./sizes.ts";

/** The limits of one recording. */
export type Ceiling = Ceilings[string];

export interface Budgets {
  ceilings: Map<string, Ceiling> | undefined;
  baseline: Baseline | undefined;
}

/** Gives each file its limits. Where several keys match a file, a later one overrides the limits that it names. */
export function ceilingsByFile(ceilings: Ceilings, source: string, files: readonly string[]): Map<string, Ceiling> {
  const byFile = new Map<string, Ceiling>();
  for (const [glob, ceiling] of Object.entries(ceilings)) {
    const matched = glob === "*" ? files : files.includes(glob) ? [glob] : globSync(glob).map(nameOf);
    // A misspelt name would otherwise be a ceiling that nothing enforces.
    if (matched.length === 0) {
      const cause = `${JSON.stringify(glob)} matches no file. Write it from the working folder, or "*" for every file.`;
      throw new InputError(cause, { file: source });
    }
    for (const file of matched) {
      const earlier = byFile.get(file);
      byFile.set(file, { ...earlier, ...ceiling, turn: { ...earlier?.turn, ...ceiling.turn } });
    }
  }
  return byFile;
}

export function limitOf(ceiling: Ceiling | undefined, { turn, measure }: Figure): number | undefined {
  return (turn === undefined ? ceiling : ceiling?.turn)?.[measure];
}

export function checkBudget(sizes: FileResult["sizes"], ceiling: Ceiling | undefined): FileCheck {
  if (!ceiling) return { id: "budget", status: "skip", message: "no ceiling applies to it." };
  const figures = figuresOf(sizes);
  if (figures.length === 0) return { id: "budget", status: "skip", message: "nothing was measured." };
  const over = figures.flatMap((figure) => {
    const limit = limitOf(ceiling, figure) ?? Number.POSITIVE_INFINITY;
    return figure.value > limit ? `${figure.name}: ${grouped(figure.value)}, and the ceiling is ${grouped(limit)}` : [];
  });
  if (over.length === 0) return { id: "budget", status: "pass" };
  const message = "it is over its budget. Send less, or raise the ceiling.";
  return { id: "budget", status: "fail", message, details: over.slice(0, 20).join("\n") };
}
