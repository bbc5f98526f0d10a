import type { HostOptions } from "../host/options.ts";
import { environmentOf } from "../live/process-table.ts";

/** How model keys are recognised. */
export interface KeyRules {
  /** The variables in which providers take a key. */
  variables: readonly string[];
  /** What a key looks like, wherever it stands. */
  shape: RegExp;
  /** The names of the variables that belong to a provider. Any of them may be a credential, or send requests elsewhere. */
  families: RegExp;
  /** Those among them that are known to be neither. */
  harmless: readonly string[];
}

// No list of providers is complete, so the agent's own environment gets no variable that is named like a key.
const NAMED_LIKE_A_KEY = /(?:^|_)(?:API_?KEYS?|API_?TOKEN|O?AUTH_TOKEN|BEARER_TOKEN)(?:_?\d+)?$/i;
const SHORTEST_KEY = 8;

/** An environment without model keys, and without any copy of one under another name. */
export function withoutKeys(env: NodeJS.ProcessEnv, rules: KeyRules): NodeJS.ProcessEnv {
  const keys = keysIn(env, rules);
  const isClean = ([name, value = ""]: [string, string | undefined]): boolean =>
    !mayHoldKey(name, value, rules) && !keys.some((key) => value.includes(key));
  return Object.fromEntries(Object.entries(env).filter(isClean));
}

/** What a launched agent inherits: no key, and of the providers' variables only the harmless ones and those it `needs`. */
export function inheritable(env: NodeJS.ProcessEnv, rules: KeyRules, needs: readonly string[] = []): NodeJS.ProcessEnv {
  const allowed = new Set([...rules.harmless, ...needs]);
  const entries = Object.entries(withoutKeys(env, rules));
  return Object.fromEntries(entries.filter(([name]) => !rules.families.test(name) || allowed.has(name)));
}

/** The values of an environment's model keys. */
export function keysIn(env: NodeJS.ProcessEnv, rules: KeyRules): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) =>
    holdsKey(name, value, rules) && value.length >= SHORTEST_KEY ? value : [],
  );
}

/** Whether a named value is a model key for certain. */
export function holdsKey(name: string, value: string, { variables, shape }: KeyRules): boolean {
  return value !== "" && (variables.includes(name.toUpperCase()) || shape.test(value));
}

/** Whether a variable may be a model key, of a provider that we know or of another. */
export function mayHoldKey(name: string, value: string, rules: KeyRules): boolean {
  return holdsKey(name, value, rules) || (value !== "" && NAMED_LIKE_A_KEY.test(name));
}

/** Looks for model keys in the environments that the agent's processes really started with. */
export function keyCheck(rules: KeyRules): HostOptions["checkProcesses"] {
  return (processes) => {
    const environments = processes.map(({ pid }) => environmentOf(pid)).filter((env) => env !== undefined);
    const found = environments.flatMap(Object.entries).filter(([name, value]) => holdsKey(name, value, rules));
    const keys = [...new Set(found.map(([name]) => name))].sort();
    const refusal = `The agent's processes hold a model key in ${keys.join(", ")}. Use a key helper instead.`;
    const selfCheck = { checked: environments.length > 0, processes: environments.length, keys };
    return { selfCheck, refusal: keys.length > 0 ? refusal : undefined };
  };
}
