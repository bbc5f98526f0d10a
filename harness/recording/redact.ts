import type { Entry } from "../wire/entry.ts";
import { REDACTED } from "./format.ts";
import { secretsIn } from "./redact/names.ts";
import { Redactor } from "./redact/redactor.ts";
import { Scrubber } from "./redact/scrubber.ts";

export { secretsIn };

/** The redactor for one run, which knows the secrets in its environment and on its command line. */
export function redactorFor(environment: Record<string, string | undefined>, args: readonly string[] = []): Redactor {
  return new Redactor([...secretsIn(environment), ...secretsAmong(args)]);
}

function secretsAmong(args: readonly string[]): string[] {
  const reader = new Redactor();
  const { args: hidden } = reader.json({ args });
  const values = args.flatMap((arg, index) => {
    const [before = "", ...rest] = hidden[index]?.split(REDACTED) ?? [];
    if (rest.length === 1) return arg.slice(before.length, arg.length - (rest[0]?.length ?? 0));
    return rest.length > 1 ? reader.find(arg).map(({ start, end }) => arg.slice(start, end)) : [];
  });
  // As in the environment, a value that may be an ordinary word is not looked for in other text.
  return values.flatMap((value) => secretsIn({ SECRET: value }));
}

/** Where a conversation still holds secrets, and of what sort. The values are not returned. */
export function findSecrets(entries: Iterable<Entry>, secrets?: readonly string[]): { line: number; kind: string }[] {
  const kinds = new Map<number, string>();
  const redactor = new Redactor(secrets, (kind, line) => kinds.set(line, kinds.get(line) ?? kind));
  const scrubber = new Scrubber(redactor, () => {});
  for (const entry of entries) scrubber.push(entry);
  scrubber.end();
  return [...kinds].map(([line, kind]) => ({ line, kind })).sort((a, b) => a.line - b.line);
}

/** `text` without the secrets that can be known by their shape, and without those given. */
export function redactText(text: string, secrets?: readonly string[]): string {
  return new Redactor(secrets).text(text);
}
