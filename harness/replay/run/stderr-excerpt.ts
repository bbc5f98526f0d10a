import { redactedEntries } from "../../redact/conversation.ts";
import type { Redactor } from "../../redact/redactor.ts";
import type { Entry } from "../../wire/entry.ts";

/** How much of a program's stderr is redacted. Far less is shown, so a secret that this cuts apart is not. */
export const STDERR_CHARACTERS = 2 ** 16;
const SHOWN = { lines: 10, characters: 2000 };

/** Has `redactor` learn what a run's conversation gives away, since the program may print the same values. */
export function learnFrom({ entries }: { entries: readonly Entry[] }, redactor: Redactor): void {
  redactedEntries(entries, redactor);
}

/** The last lines of a program's stderr, for a report. */
export function lastWords(stderr: string, redactor: Redactor): string[] {
  const text = redactor.text(stderr.trimEnd().slice(-STDERR_CHARACTERS));
  return text ? text.slice(-SHOWN.characters).split("\n").slice(-SHOWN.lines) : [];
}
