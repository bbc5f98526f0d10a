import type { ClassifyOptions } from "../classify/classifier.ts";
import { classify } from "../classify/classify.ts";
import type { TurnResult } from "../classify/result.ts";
import type { Finding } from "../protocol/finding.ts";
import { type LintOptions, lint } from "../protocol/lint.ts";
import { redactedEntries } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Entry } from "../wire/entry.ts";

// A conversation is judged as it was, so that redaction changes no verdict. But a judge cuts what it quotes, and half a
// secret is no longer found. So where there are secrets, the wording comes from judging a redacted copy.

/** The `findings` that `lint` made in `entries` under `rules`, fit to be shown. */
export function redactedFindings(
  findings: Finding[],
  entries: Iterable<Entry>,
  redactor: Redactor,
  rules: LintOptions,
): Finding[] {
  if (findings.length === 0) return findings;
  const keyOf = ({ id, blames, line }: Finding): string => `${id} ${blames} ${line}`;
  const copy = redactedEntries(entries, redactor);
  const twins = new Map(copy === entries ? [] : lint(copy, rules).map((twin) => [keyOf(twin), twin.message]));
  return findings.map((finding) => ({
    ...finding,
    message: redactor.text(twins.get(keyOf(finding)) ?? finding.message),
  }));
}

/** How each turn of `entries` ended, fit to be shown. */
export function redactedTurns(entries: Iterable<Entry>, redactor: Redactor, options: ClassifyOptions): TurnResult[] {
  const turns = classify(entries, options);
  const quotes = turns.some((turn) => !isPlainEnd(turn) && (turn.message !== undefined || turn.outcome === "break"));
  const copy = quotes ? redactedEntries(entries, redactor) : entries;
  const twins = copy === entries ? [] : classify(copy, options);
  return turns.map((result, index) => {
    if (isPlainEnd(result)) return result;
    const twin = twins[index];
    const isSame = twin?.turn === result.turn && twin?.outcome === result.outcome && twin.cause === result.cause;
    return redactor.json(isSame && twin.message && result.message ? { ...result, message: twin.message } : result);
  });
}

/** Most turns end so, and their results hold no word of the agent's. */
function isPlainEnd({ evidence, stopReason, message, usage }: TurnResult): boolean {
  return evidence.source === "stop_reason" && stopReason === "end_turn" && !message && !usage;
}
