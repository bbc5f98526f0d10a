import { secretsIn } from "../redact/conversation.ts";
import { REDACTED } from "../redact/mark.ts";
import type { Redactor } from "../redact/redactor.ts";
import { type KeyRules, keysIn } from "./keys.ts";

/** A variable that holds lines of `Name: value`, which is how a gateway takes its credential. */
const HEADERS = /_HEADERS$/i;

/** Tells the redactor the secrets in some variables. */
export function learnVariables(redactor: Redactor, env: NodeJS.ProcessEnv, keys: KeyRules): void {
  redactor.know([...secretsIn(env), ...keysIn(env, keys)]);
  const lines = Object.entries(env).flatMap(([name, value = ""]) => (HEADERS.test(name) ? value.split("\n") : []));
  const headers = lines.flatMap((line) => {
    const [, name, value] = /^\s*([\w-]+)\s*[:=](.*)$/s.exec(line) ?? [];
    return name && value ? [{ name, value: value.trim() }] : [];
  });
  redactor.json({ headers });
}

/** Variables without their secrets. Headers go whole, whatever their values look like. */
export function redactVariables(redactor: Redactor, env: Record<string, string>): Record<string, string> {
  const entries = Object.entries(redactor.json({ env }).env);
  return Object.fromEntries(entries.map(([name, value]) => [name, value && HEADERS.test(name) ? REDACTED : value]));
}
