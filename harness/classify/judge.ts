import { ANY_VALUE } from "../protocol/any-value.ts";
import type { Turn } from "../protocol/session.ts";
import { asObject, type Json } from "../wire/json.ts";
import { type Decision, decide, type TurnEnding } from "./decide.ts";
import { resetOf } from "./reset.ts";
import { type Cause, OUTCOMES, type TurnResult } from "./result.ts";
import { metaAt, type TurnFacts } from "./turn-facts.ts";
import { usageIn } from "./usage.ts";

/** The result of a turn, or of a failed request outside any turn. */
export function judge(turn: Turn | undefined, facts: TurnFacts, ending: TurnEnding): TurnResult {
  // An imported log lost the turn's end.
  if (turn && ending.report.stopReason === ANY_VALUE) return unended(turn, ending.line);
  const { conclusion, line, source, rule, reading, suspected } = decide(turn, facts, ending);
  const { report, interruption, clock } = ending;
  const result = Object.assign(turn ? { turn: turn.index } : {}, outcomeOf(conclusion)) as TurnResult;
  if (suspected) result.suspected = suspected;
  const message = reading?.message ?? interruption?.message;
  if (message) result.message = message;
  if (result.cause) {
    const reported = reportedResets(conclusion, facts, ending);
    Object.assign(result, resetOf(conclusion, reading ?? { texts: [], fields: [] }, reported, clock));
  }
  if (typeof report.stopReason === "string") result.stopReason = report.stopReason;
  const usage = facts.usage.length > 0 ? facts.usage : usageIn(report.usage);
  if (usage.length > 0) result.usage = usage;
  result.evidence = { line, source, rule };
  return result;
}

export function unended(turn: Turn, line: number): TurnResult {
  return {
    turn: turn.index,
    outcome: "incomplete",
    evidence: { line, source: "end_of_file", rule: "the turn has no end" },
  };
}

export function outcomeOf(conclusion: Decision["conclusion"]): Pick<TurnResult, "outcome" | "cause"> {
  const outcome = OUTCOMES.find((known) => known === conclusion);
  return outcome ? { outcome } : { outcome: "break", cause: conclusion as Cause };
}

/** The values outside the error that may hold a reset time. A plan's meter says nothing about short throttling. */
function reportedResets(conclusion: string, facts: TurnFacts, { error }: TurnEnding): (Json | undefined)[] {
  const { data } = asObject(error);
  const meters = conclusion === "rate_limit" ? [] : [...(facts.exceeded?.values() ?? [])];
  const limit = metaAt(asObject(data)._meta ?? data, facts.dialect.rateLimitMeta) ?? facts.limit;
  return [...meters.map(({ resetsAt }) => resetsAt), limit];
}
