import type { InputError } from "../wire/input-error.ts";
import type { Json } from "../wire/json.ts";
import type { Route } from "./launch-facts.ts";
import { gapFor, variablesFor } from "./routes.ts";
import type { Account } from "./task.ts";

/** `{features.NAME}`, or `{features.NAME...}` for each item of a list. */
const PLACEHOLDER = /\{features\.([\w-]+)(\.\.\.)?\}/g;

/** An account's plain command and its variables, with every feature in its place. A feature with no place is refused. */
export function legacyCommand(
  { legacy_argv, env, features }: Account,
  routes: readonly Route[],
  refusal: (cause: string) => InputError,
): { argv: string[]; env: Record<string, string> } {
  const words = legacy_argv ?? [];
  if (Object.keys(features).length === 0) return { argv: words, env };
  const placed = new Set<string>();
  const valueFor = (name: string): Json => {
    if (!Object.hasOwn(features, name))
      throw refusal(`it has no feature for {features.${name}}. Add it, or remove that.`);
    placed.add(name);
    return features[name] as Json;
  };
  const fill = (text: string, item?: Json): string =>
    text.replace(PLACEHOLDER, (whole, name: string, isSpread) => {
      const value = isSpread ? item : valueFor(name);
      if (value === undefined) throw refusal(`${whole} cannot stand in env. Leave out the dots.`);
      return typeof value === "string" ? value : JSON.stringify(value);
    });
  const expand = (word: string, index: number): string[] => {
    const [spread, ...more] = [...word.matchAll(PLACEHOLDER)].filter(([, , isSpread]) => isSpread);
    if (!spread) return [fill(word)];
    const items = valueFor(spread[1] as string);
    const flag = words[index - 1] ?? "";
    if (Array.isArray(items) && items.length === 0 && word === spread[0] && /^--?\w[\w-]*$/.test(flag)) {
      throw refusal(
        `${flag} would be left with no value, because ${word} is empty. Write ${flag}=${word} as one word.`,
      );
    }
    if (Array.isArray(items) && more.length === 0) return items.map((item) => fill(word, item));
    throw refusal(`${spread[0]} must name a list, and be the only one in its word. Leave out the dots.`);
  };
  const argv = words.flatMap(expand);
  const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)]));
  for (const { feature, variable, value } of variablesFor(routes, features)) {
    variables[variable] ??= value;
    if (variables[variable] === value) placed.add(feature);
  }
  // In a gap, `true` only says that the command has the feature, so there is no value to lose.
  const isMark = (name: string): boolean => features[name] === true && gapFor(routes, { [name]: true }) !== undefined;
  const lost = Object.keys(features).filter((name) => !placed.has(name) && !isMark(name));
  if (lost.length === 0) return { argv, env: variables };
  const placeholders = lost.map((name) => `{features.${name}}`).join(", ");
  throw refusal(
    `it would lose ${lost.join(", ")}. Put ${placeholders} in its legacy_argv or env, or remove the feature.`,
  );
}
