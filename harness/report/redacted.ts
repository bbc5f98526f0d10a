import type { TurnResult } from "../classify/result.ts";
import type { Finding } from "../protocol/finding.ts";
import { redactedEntries } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Entry } from "../wire/entry.ts";

// A conversation is judged as it was, so that redaction changes no verdict. But a judge cuts what it quotes, and half a
// secret is no longer found. So where there are secrets, the wording comes from judging a redacted copy.

type EntryJudge<Result> = (entries: Iterable<Entry>) => Result[];

/** The `findings` that `judge` made in `entries`, fit to be shown. */
export function redactedFindings(
  findings: Finding[],
  entries: Iterable<Entry>,
  redactor: Redactor,
  judge: EntryJudge<Finding>,
): Finding[] {
  if (findings.length === 0) return findings;
  const keyOf = ({ id, blames, line }: Finding): string => `${id} ${blames} ${line}`;
  const twins = new Map(rejudged(entries, redactor, judge).map((twin) => [keyOf(twin), twin.message]));
  return findings.map((finding) => ({
    ...finding,
    message: redactor.text(twins.get(keyOf(finding)) ?? finding.message),
  }));
}

/** The `turns` that `judge` found in `entries`, fit to be shown. */
export function redactedTurns(
  turns: TurnResult[],
  entries: Iterable<Entry>,
  redactor: Redactor,
  judge: EntryJudge<TurnResult>,
): TurnResult[] {
  const quotes = turns.some(({ message, outcome }) => message !== undefined || outcome === "break");
  const twins = quotes ? rejudged(entries, redactor, judge) : [];
  return turns.map((result, index) => {
    const twin = twins[index];
    const isSame = twin?.turn === result.turn && twin?.outcome === result.outcome && twin.cause === result.cause;
    return redactor.json(isSame && twin.message && result.message ? { ...result, message: twin.message } : result);
  });
}

function rejudged<Result>(entries: Iterable<Entry>, redactor: Redactor, judge: EntryJudge<Result>): Result[] {
  const redacted = redactedEntries(entries, redactor);
  return redacted === entries ? [] : judge(redacted);
}
