import { CODES } from "../protocol/error-codes.ts";
import type { Turn } from "../protocol/session.ts";
import { textOf } from "../protocol/versions.ts";
import { asObject, isObject, type Json, type JsonObject } from "../wire/json.ts";
import type { AcpDialect, Conclusion } from "./dialect.ts";
import { byTag, type ErrorReading, jsonInside, readError, readFailureText } from "./error.ts";
import { closingNotice, type Notice, withoutStatus } from "./notice.ts";
import { LIMITS } from "./reset.ts";
import { CAUSES, type Cause, type Evidence } from "./result.ts";
import type { TextTail } from "./text-tail.ts";
import type { AgentTime } from "./time-phrase.ts";
import type { TurnFacts } from "./turn-facts.ts";

/** How a turn, or a request outside any turn, came to its end. */
export interface TurnEnding {
  line: number;
  clock: AgentTime;
  /** The prompt's result in v1, or the idle state in v2. */
  report: JsonObject;
  error?: Json;
  /** Set when the agent never ended it. */
  interruption?: { cause: "crash" | "stalled"; message: string };
}

export interface Decision extends Evidence {
  conclusion: Conclusion | "completed" | "cancelled";
  /** The failure's words and fields. */
  reading?: ErrorReading;
  suspected?: Cause;
}

interface ClosingText {
  answer: string;
  notice: Notice | undefined;
  /** Closing words that might be a notice, on too little evidence. */
  suspect: Notice | undefined;
  saidAnything: boolean;
}

const STOP_REASONS: ReadonlyMap<Json | undefined, Decision["conclusion"]> = new Map([
  ["cancelled", "cancelled"],
  ["refusal", "refused"],
  ["max_tokens", "truncated"],
  ["max_turn_requests", "truncated"],
]);

/** Weighs all that a turn showed: a cancel first, then a telling stop reason, then any sign of failure. */
export function decide(turn: Turn | undefined, facts: TurnFacts, ending: TurnEnding): Decision {
  const { line, error, interruption } = ending;
  if (turn?.cancelled && interruption?.cause !== "stalled") {
    return { conclusion: "cancelled", line, source: "cancel", rule: "the host cancelled" };
  }
  if (asObject(error).code === CODES.cancelled) {
    return { conclusion: "cancelled", line, source: "error", rule: `code ${CODES.cancelled}` };
  }
  const text = closingText(facts);
  const failure = byFailure(facts, ending, text);
  const decision =
    byStopReason(ending, text, facts.dialect, failure) ??
    failure ??
    withoutFailure(ending, text.saidAnything || facts.worked || isCommand(turn));
  return withSuspicion(withQuota(decision, facts), text, facts);
}

function closingText({ text, earlierText, dialect }: TurnFacts): ClosingText {
  const read = (tail: TextTail): ClosingText => {
    const { prose, isWhole } = tail.closingProse();
    const { answer, unanswered } = withoutStatus(prose, dialect);
    const closing = closingNotice(answer, dialect);
    const suspect = closing?.isWeak ? closing : undefined;
    const notice = closing && !suspect ? closing : unanswered;
    return { answer, notice, suspect, saidAnything: !isWhole || answer.trim() !== "" };
  };
  const last = read(text);
  return last.saidAnything || last.notice || !earlierText ? last : read(earlierText);
}

function byStopReason(
  { line, report }: TurnEnding,
  text: ClosingText,
  dialect: AcpDialect,
  failure: Decision | undefined,
): Decision | undefined {
  const { stopReason } = report;
  const silent = text.saidAnything ? undefined : byTag("silent", dialect.silentStopReasons, stopReason);
  const conclusion = silent?.conclusion ?? STOP_REASONS.get(stopReason);
  // Some agents end every failed turn with `refusal`, beside a notice or a marker. A real refusal may come as HTTP 400.
  const told = failure?.conclusion ?? "unknown";
  if (conclusion === "refused" && told !== "unknown" && told !== "invalid_request") return undefined;
  return conclusion && { conclusion, line, source: "stop_reason", rule: silent?.rule ?? (stopReason as string) };
}

function byFailure(facts: TurnFacts, ending: TurnEnding, text: ClosingText): Decision | undefined {
  const { error, report } = ending;
  const { marker, dialect } = facts;
  const { answer, notice } = text;
  const failure = error === undefined && report.stopReason !== "error" ? undefined : readError(error, dialect);
  const byError = failure && explained(failure, ending.line, "error", "no rule applies");
  // A tag gives way to text that names the limit.
  if (failure?.finding && !(failure.finding.isTag && notice && LIMITS.has(notice.conclusion))) return byError;
  if (notice && !marker?.told) {
    const reading = readError({ message: notice.text, data: asObject(error).data }, dialect);
    return explained({ ...reading, finding: notice }, facts.textLine, "text", notice.rule);
  }
  if (!marker) return byError;
  const reading = readMarked(marker.told ?? answer, dialect);
  return reading.finding || !byError ? explained(reading, marker.line, "marker", marker.rule) : byError;
}

/** A marker may hold a whole error, as an object or as its JSON. */
function readMarked(told: string | JsonObject, dialect: AcpDialect): ErrorReading {
  const error = typeof told === "string" && told.startsWith("{") ? jsonInside(told, "{", "}") : told;
  if (isObject(error) && typeof error.message === "string") return readError({ ...error, data: error }, dialect);
  return readFailureText(String(told), dialect);
}

function explained(reading: ErrorReading, line: number, source: Evidence["source"], otherwise: string): Decision {
  const { conclusion = "unknown", rule = otherwise } = reading.finding ?? {};
  return { conclusion, line, source, rule, reading };
}

function withoutFailure({ line, report, interruption }: TurnEnding, didAnything: boolean): Decision {
  if (interruption) return { conclusion: interruption.cause, line, source: "process", rule: interruption.cause };
  const source = "stop_reason";
  // In v2, an idle state need not give a stop reason.
  if (report.stopReason !== "end_turn" && (report.stopReason != null || report.state !== "idle")) {
    return { conclusion: "unknown", line, source, rule: "not a stop reason of the protocol" };
  }
  return didAnything
    ? { conclusion: "completed", line, source, rule: "end_turn" }
    : { conclusion: "empty", line, source, rule: "end_turn with nothing said or done" };
}

/** Weak evidence never fails a turn. It may explain one that is known to have failed. */
function withSuspicion(decision: Decision, { suspect }: ClosingText, facts: TurnFacts): Decision {
  const cause = suspect && CAUSES.find((known) => known === suspect.conclusion);
  if (!suspect || !cause) return decision;
  const evidence = { line: facts.textLine, source: "text", rule: suspect.rule } as const;
  if (decision.conclusion === "completed") return { ...evidence, conclusion: "completed", suspected: cause };
  if (decision.conclusion !== "unknown" || decision.source !== "error" || cause === "unknown") return decision;
  return { ...evidence, conclusion: cause, reading: readError(suspect.text, facts.dialect) };
}

/** A slash command may rightly do its work in silence. */
function isCommand(turn: Turn | undefined): boolean {
  return /^\s*\/[\w:.$-]+(?:\s|$)/.test(textOf(turn?.request.params.prompt));
}

/** A used-up meter explains a failure that nothing else does, and corrects a tag that calls it throttling. */
function withQuota(decision: Decision, { exceeded }: TurnFacts): Decision {
  if (!exceeded) return decision;
  const { conclusion, reading } = decision;
  const isVague = conclusion === "rate_limit" ? reading?.finding?.isTag : ["unknown", "empty"].includes(conclusion);
  const [meter] = isVague ? exceeded.values() : [];
  if (!meter) return decision;
  return { conclusion: "usage_limit", line: meter.line, source: "quota", rule: "exceeded meter", reading };
}
