import type { TurnResult } from "./result.ts";

/** A result in a few words, such as `break (usage_limit), resets at 2027-01-02T20:00:00Z`. */
export function describeResult({ outcome, cause, resetAt, resetPhrase }: TurnResult): string {
  const reset = resetAt ? `, resets at ${resetAt}` : resetPhrase ? `, resets "${resetPhrase}"` : "";
  return `${outcome}${cause ? ` (${cause})` : ""}${reset}`;
}
