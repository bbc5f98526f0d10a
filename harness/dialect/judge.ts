import type { Turn } from "../protocol/session.ts";
import { textOf } from "../protocol/versions.ts";
import { asObject, asString, type Json, type JsonObject } from "../wire/json.ts";
import type { AcpDialect, Conclusion } from "./dialect.ts";
import { byTag, type ErrorReading, readError } from "./error.ts";
import { closingNotice, type Notice, withoutStatus } from "./notice.ts";
import { plain } from "./patterns.ts";
import { LIMITS, resetOf } from "./reset.ts";
import type { Evidence, Outcome, TurnResult } from "./result.ts";
import type { TextTail } from "./text-tail.ts";
import type { Clock } from "./time-phrase.ts";
import { metaAt, type TurnFacts } from "./turn-facts.ts";
import { usageIn } from "./usage.ts";

/** How a turn, or a request outside any turn, came to its end. */
export interface Ending {
  line: number;
  clock: Clock;
  /** The prompt's result in v1, the idle state in v2, or an error response. Its `error` is the failure. */
  report: JsonObject;
  /** Set when the agent never ended it. */
  interruption?: { cause: "crash" | "stalled"; message: string };
}

interface Judgement {
  conclusion: Conclusion | Exclude<Outcome, "break">;
  evidence: Evidence;
  /** The failure's words and fields. */
  reading?: ErrorReading;
}

const STOP_REASONS: ReadonlyMap<Json | undefined, Judgement["conclusion"]> = new Map([
  ["cancelled", "cancelled"],
  ["refusal", "refused"],
  ["max_tokens", "truncated"],
  ["max_turn_requests", "truncated"],
]);
const REQUEST_CANCELLED = -32800;

/** The result of a turn, from all that it showed. */
export function judge(turn: Turn | undefined, facts: TurnFacts, ending: Ending, dialect: AcpDialect): TurnResult {
  const { conclusion, evidence, reading } = withQuota(decide(turn, facts, ending, dialect), facts);
  const stopReason = asString(ending.report.stopReason);
  const usage = facts.usage.length > 0 ? facts.usage : usageIn(ending.report.usage);
  const message = reading?.message ?? ending.interruption?.message;
  const parts = reading ?? { texts: [], fields: [] };
  return {
    ...(turn && { turn: turn.index }),
    ...outcomeOf(conclusion),
    ...(message && { message }),
    ...resetOf(conclusion, parts, reportedResets(conclusion, facts, ending, dialect), ending.clock),
    ...(stopReason !== undefined && { stopReason }),
    ...(usage.length > 0 && { usage }),
    evidence,
  };
}

export function outcomeOf(conclusion: Judgement["conclusion"]): Pick<TurnResult, "outcome" | "cause"> {
  switch (conclusion) {
    case "completed":
    case "cancelled":
    case "refused":
    case "truncated":
    case "incomplete":
      return { outcome: conclusion };
    default:
      return { outcome: "break", cause: conclusion };
  }
}

/** Reads text that is known to end in a failure. Real output may come before it, so the last paragraph goes first. */
export function readFailureText(text: string, dialect: AcpDialect): ErrorReading {
  const whole = plain(text).trim();
  const last = readError({ message: whole.slice(whole.lastIndexOf("\n\n") + 1) }, dialect);
  const all = last.finding ? last : readError({ message: whole }, dialect);
  return all.finding ? all : last;
}

function decide(turn: Turn | undefined, facts: TurnFacts, ending: Ending, dialect: AcpDialect): Judgement {
  const { line, report, interruption } = ending;
  const { stopReason, error } = report;
  const by = (source: Evidence["source"], rule: string, at = line): Evidence => ({ line: at, source, rule });
  if (turn?.cancelled && interruption?.cause !== "stalled") {
    return { conclusion: "cancelled", evidence: by("cancel", "the host cancelled") };
  }
  if (asObject(error).code === REQUEST_CANCELLED) {
    return { conclusion: "cancelled", evidence: by("error", `code ${REQUEST_CANCELLED}`) };
  }
  const { answer, notice, saidAnything } = readText(facts, dialect);
  const silent = saidAnything ? undefined : byTag("silent", dialect.silentStopReasons, stopReason);
  if (silent) return { conclusion: silent.conclusion, evidence: by("stop_reason", silent.rule) };
  const stopped = STOP_REASONS.get(stopReason);
  // Some agents end every failed turn with `refusal`, after the error's text.
  const isMisnamed = stopped === "refused" && notice && !["unknown", "invalid_request"].includes(notice.conclusion);
  if (stopped && !isMisnamed) return { conclusion: stopped, evidence: by("stop_reason", stopReason as string) };

  const failure = error === undefined && stopReason !== "error" ? undefined : readError(error, dialect);
  const { marker } = facts;
  const marked = marker && readFailureText(marker.message ?? answer, dialect);
  const explained = (reading: ErrorReading, source: Evidence["source"], at: number): Judgement => ({
    conclusion: reading.finding?.conclusion ?? "unknown",
    evidence: by(
      source,
      reading.finding?.rule ?? (source === "marker" && marker ? marker.rule : "no rule applies"),
      at,
    ),
    reading,
  });
  if (failure?.finding && !(failure.finding.isTag && notice && LIMITS.has(notice.conclusion))) {
    return explained(failure, "error", line);
  }
  if (notice && !marker?.message) {
    const { conclusion, rule, text } = notice;
    const reading = { ...readError({ message: text, data: asObject(error).data }, dialect), finding: notice };
    return { conclusion, evidence: by("text", rule, facts.textLine), reading };
  }
  if (marker && marked && (marked.finding || !failure)) return explained(marked, "marker", marker.line);
  if (failure) return explained(failure, "error", line);
  if (interruption) return { conclusion: interruption.cause, evidence: by("process", interruption.cause) };
  if (stopReason !== "end_turn" && (stopReason != null || report.state !== "idle")) {
    return { conclusion: "unknown", evidence: by("stop_reason", "not a stop reason of the protocol") };
  }
  // A slash command may rightly do its work in silence.
  return saidAnything || facts.worked || isCommand(turn)
    ? { conclusion: "completed", evidence: by("stop_reason", "end_turn") }
    : { conclusion: "empty", evidence: by("stop_reason", "end_turn with nothing said or done") };
}

function readText(facts: TurnFacts, dialect: AcpDialect): { answer: string; notice?: Notice; saidAnything: boolean } {
  const read = (tail: TextTail): ReturnType<typeof readText> => {
    const { prose, isWhole } = tail.closingProse();
    const { answer, unanswered } = withoutStatus(prose, dialect);
    const notice = closingNotice(answer, dialect) ?? unanswered;
    return { answer, notice, saidAnything: !isWhole || answer.trim() !== "" };
  };
  const last = read(facts.text);
  return last.saidAnything || last.notice || !facts.earlierText ? last : read(facts.earlierText);
}

function isCommand(turn: Turn | undefined): boolean {
  return /^\s*\/[\w:.$-]+(?:\s|$)/.test(textOf(turn?.request.params.prompt));
}

/** A used-up meter explains a failure that nothing else does, and corrects a tag that calls it throttling. */
function withQuota(judgement: Judgement, { exceeded }: TurnFacts): Judgement {
  const [meter] = exceeded.values();
  const { conclusion, reading } = judgement;
  const isVague = ["unknown", "empty"].includes(conclusion) || (conclusion === "rate_limit" && reading?.finding?.isTag);
  if (!meter || !isVague) return judgement;
  return {
    conclusion: "usage_limit",
    evidence: { line: meter.line, source: "quota", rule: "exceeded meter" },
    reading,
  };
}

/** The values outside the error that may hold a reset time. A plan's meter says nothing about short throttling. */
function reportedResets(
  conclusion: string,
  facts: TurnFacts,
  { report }: Ending,
  dialect: AcpDialect,
): (Json | undefined)[] {
  const { data } = asObject(report.error);
  const meters = conclusion === "rate_limit" ? [] : [...facts.exceeded.values()];
  const limit = metaAt(asObject(data)._meta ?? data, dialect.rateLimitMeta) ?? facts.limit;
  return [...meters.map(({ resetsAt }) => resetsAt), limit];
}
