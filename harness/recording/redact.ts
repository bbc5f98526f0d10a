import type { Entry } from "../wire/entry.ts";
import { secretsIn } from "./redact/names.ts";
import { Redactor } from "./redact/redactor.ts";
import { Scrubber } from "./redact/scrubber.ts";

export { secretsIn };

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
