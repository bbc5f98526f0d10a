import { RE2JS } from "re2js";
import { InputError } from "../wire/input-error.ts";
import type { Found } from "../wire/spans.ts";
import type { CompiledPattern } from "./volatile.ts";

/** Compiles a user's patterns for text that changes between runs. What each finds becomes `{{any}}`. */
export function compileMasks(patterns: readonly string[]): CompiledPattern[] {
  return patterns.map((pattern) => {
    const expression = compile(pattern);
    const group = Math.min(1, expression.groupCount());
    const find = (text: string): Found[] => {
      const found: Found[] = [];
      for (const matcher = expression.matcher(text); matcher.find(); ) {
        const context = { start: matcher.start(), end: matcher.end() };
        const [start, end] = [matcher.start(group), matcher.end(group)];
        if (end > start) found.push({ start, end, context });
      }
      return found;
    };
    return { as: "any", find };
  });
}

function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw new InputError(
      `the mask ${JSON.stringify(pattern)} is not an RE2 pattern (${(error as Error).message}). Mend it.`,
    );
  }
}
