import { InputError } from "../wire/input-error.ts";
import type { CheckInfo } from "./check.ts";

/** Which checks to run. A pattern is an id or a part of one between slashes, in which `*` stands for any text. */
export interface CheckSelection {
  /** Run these alone. A pattern that matches only checks which run on request is that request. */
  only?: readonly string[] | undefined;
  /** Leave these out. */
  skip?: readonly string[] | undefined;
  /** Include the checks that run only on request. */
  all?: boolean | undefined;
}

/** The selected checks, in their own order. A pattern that matches nothing is an error. */
export function select<C extends CheckInfo>(checks: readonly C[], { only, skip = [], all }: CheckSelection): C[] {
  const usual = (among: readonly C[]): readonly C[] => {
    const unasked = among.filter(({ optIn }) => !optIn);
    return all || unasked.length === 0 ? among : unasked;
  };
  const wanted = only?.length ? only.flatMap((pattern) => usual(matching(checks, pattern))) : usual(checks);
  const unwanted = skip.flatMap((pattern) => matching(checks, pattern));
  const chosen = checks.filter((check) => wanted.includes(check) && !unwanted.includes(check));
  if (chosen.length === 0) throw new InputError("this selection leaves no check to run. Skip fewer.");
  return chosen;
}

function matching<C extends CheckInfo>(checks: readonly C[], pattern: string): C[] {
  const source = pattern
    .replace(/\/$/, "")
    .replace(/[^\w*/-]/g, "\\$&")
    .replace(/\*+/g, ".*");
  const expression = new RegExp(`(?:^|/)${source}(?:/|$)`);
  const found = checks.filter(({ id }) => expression.test(id));
  if (found.length === 0) throw new InputError(`no check matches ${JSON.stringify(pattern)}. --list shows them all.`);
  return found;
}
