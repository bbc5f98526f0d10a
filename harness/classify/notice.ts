import type { Span } from "../wire/spans.ts";
import { type AcpDialect, type FailureNotice, nameOf, type PatternRule } from "./dialect.ts";
import { type RuleMatch, readError } from "./error.ts";
import { plain, search } from "./patterns.ts";
import { endsClause, followsReport, isAllAdvice, isQuoted, narrates, soundsLikeService } from "./quotation.ts";

// Telling a notice from an answer
//
// Some adapters report a failure as ordinary text, in the same chunks as the model's answer, and then end the turn as
// if all were well. That text is a notice. A model that helps someone with an API writes the very same words, so words
// alone prove nothing. What tells the two apart is position and voice. An adapter cuts in wherever the model had got
// to, and nothing can follow, because the turn has failed. A model leads up to the words, or goes on about them. So
// words that the dialect knows are a notice only if:
//
//   1. they open a line or a sentence (`OPENING`),
//   2. nothing before them quotes or introduces them (`isQuoted`), and
//   3. only advice or details follow, to the end of the text, and none of it in a model's voice (`opens`).
//
// Take the words "API Error: 529 Overloaded" in four texts:
//
//   I'll read the file. API Error: 529 Overloaded       a notice: the turn broke
//   We retry on API Error: 529 Overloaded               an answer, by 1
//   Here is the message. API Error: 529 Overloaded      an answer, by 2
//   API Error: 529 Overloaded means that it is busy.    an answer, by 3
//
// The signs of quoting and of a model's voice are in quotation.ts.

/** A failure that the agent's text ends in. */
export interface Notice extends RuleMatch {
  text: string;
}

const MAX_OPENINGS = 60;
const MAX_LABELS = 3;
// A line start, a sentence start, or a capital that was glued to earlier output with no space.
const OPENING = /^(?=\S)|(?<=[.!?…] )(?=[^\sa-z])|(?<=[a-z\d.,:!?…。)`])(?=[A-Z])/gm;
const DECORATION = /^(?:[⚠✕✖✗✘❌■⎿[]\uFE0F?\s*)+/u;
const LABEL = /^(?:[\w ]{0,24}error|failed|unknown)(?: \(?\d{3}\)?)?:\s{1,3}(?:\d{3} )?/i;

/** Splits off the adapter's progress lines. `unanswered` is the last one with a cause, if no answer follows it. */
export function withoutStatus(prose: string, dialect: AcpDialect): { answer: string; unanswered?: Notice } {
  let answer = "";
  let rest = plain(prose);
  let unanswered: (FailureNotice & { text: string }) | undefined;
  for (let rules = dialect.statusNotices ?? []; ; ) {
    rules = rules.filter((rule) => search(rule.pattern, rest)?.end);
    const [first] = rules
      .map((rule) => ({ rule, ...(search(rule.pattern, rest) as Span) }))
      .sort((one, other) => one.start - other.start);
    const before = rest.slice(0, first?.start);
    if (before.trim()) unanswered = undefined;
    answer += before;
    if (!first) return { answer, unanswered: unanswered && explain(unanswered.text, unanswered, dialect) };
    const { cause } = first.rule;
    const isMentioned = /\w $/.test(before.slice(-2)) || isQuoted(before, before.length);
    if (cause && !isMentioned) unanswered = { ...first.rule, cause, text: rest.slice(first.start, first.end).trim() };
    answer += "\n";
    rest = rest.slice(first.end);
  }
}

/** The failure notice that `answer` ends in, if it ends in one. */
export function closingNotice(answer: string, dialect: AcpDialect): Notice | undefined {
  if (answer === "") return undefined;
  const patterns = (dialect.errorTextPatterns ?? []).filter((rule) => !rule.errorsOnly);
  const notices = dialect.failureNotices ?? [];
  if (patterns.length + notices.length === 0) return undefined;
  for (const { index } of [...answer.matchAll(OPENING)].slice(-MAX_OPENINGS)) {
    const text = answer.slice(index).trimEnd();
    const forms = withoutLabels(text);
    const pattern = patterns.find((rule) => forms.some((form) => opens(form, rule, "clause")));
    const notice = notices.find((rule) => forms.some((form) => opens(form, rule, rule.quotable ? "words" : "frame")));
    const rule = pattern ?? notice;
    if (!rule) continue;
    // The rest of a quotation is quoted too, so no later opening can be a notice of its own.
    if (isQuoted(answer, index) || (!pattern && notice?.quotable && followsReport(answer.slice(0, index))))
      return undefined;
    return pattern ? { conclusion: pattern.cause, rule: nameOf(pattern), text } : explain(text, rule, dialect);
  }
  return undefined;
}

function explain(text: string, notice: FailureNotice, dialect: AcpDialect): Notice {
  const { finding } = readError({ message: text }, dialect);
  const rule = [...new Set([nameOf(notice), finding?.rule ?? nameOf(notice)])].join(": ");
  return { conclusion: finding?.conclusion ?? notice.cause, rule, text };
}

/** `text` as it is, and without each of the labels that it starts with, such as `Error: `. */
function withoutLabels(text: string): string[] {
  let rest = text.replace(DECORATION, "");
  const forms = [rest];
  while (forms.length <= MAX_LABELS && LABEL.test(rest)) {
    rest = rest.replace(LABEL, "");
    forms.push(rest);
  }
  return forms;
}

/**
 * Whether the rule matches at the start of `text`, and no answer follows. An adapter's own frame may hold any message.
 * A service's words must go on in its voice, and a bare pattern must also end its clause.
 */
function opens(text: string, { pattern }: PatternRule, kind: "frame" | "words" | "clause"): boolean {
  const end = search(pattern, text, "atStart")?.end;
  if (!end) return false;
  const after = text.slice(end);
  if (kind === "clause" && /\w/.test(text.charAt(end - 1)) && !endsClause(after)) return false;
  if (kind === "words" && !soundsLikeService(text, end)) return false;
  // A frame that has a closing paragraph too encloses the error, whatever its words.
  const isEnclosed = kind === "frame" && text.slice(0, end).trimEnd().includes("\n\n");
  return !narrates(isEnclosed ? after : text) && isAllAdvice(after);
}
