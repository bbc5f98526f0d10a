import { type AcpDialect, type Conclusion, type FailureNotice, nameOf, type PatternRule } from "./dialect.ts";
import { readError } from "./error.ts";
import { plain, search } from "./patterns.ts";

// An adapter's notice and a model's answer arrive in the same chunks. What tells them apart is position and voice: a
// notice opens a line or a sentence, nothing introduces it, and only advice or details follow it to the end.

/** A failure that the agent's text ends in. */
export interface Notice {
  conclusion: Conclusion;
  rule: string;
  text: string;
}

const MAX_OPENINGS = 60;
// A line start, a sentence start, or a capital that was glued to earlier output with no space.
const OPENING = /^(?=\S)|(?<=[.!?…] )(?=[^\sa-z])|(?<=[a-z.!?…。])(?=[A-Z])/gm;
const SET_APART = /^(?:\s{2}|\t|\s?(?:[>|#]|[-*+•] |\d{1,3}[.)] ))/;
const QUOTATION_MARK = /["`“”„«»「」]/g;
const INTRODUCTION =
  /(?:[:：][*_]{0,2}|\b(?:says|said|reads|prints|(?:message|error|line) (?:is|was)|as follows\.?|like this\.?)|\b(?:here(?:'s| is| are)|following|below)\b[^.]{0,40}\b(?:errors?|messages?|logs?|wording)\b[^.]{0,60}\.?)$/i;
const DECORATION = /^(?:[⚠✕✖✗❌■⎿[]\uFE0F?\s*)+/u;
const LABEL = /^(?:[\w ]{0,24}error|failed)(?: \(?\d{3}\)?)?: (?:\d{3} )?/i;
const CLAUSE_GOES_ON =
  /^(?:\S*\s+(?:is|are|was|were|can|will|errors?|messages?)\b|["'`”]|\?|, (?:which|so|because|but|and|as)\b)/i;
const CLAUSE_ENDS =
  /^[\w']*(?:(?: [\w'-]+){0,3}\s*(?:$|[.!:;·∙|({[\]\n]|[-–—] )|,| (?:for|on|in|at|by|to|until|after|from|with|\d+)\b)/i;
// How an answer speaks about an error. No API's message speaks like this.
const NARRATION = new RegExp(
  [
    String.raw`\b(?:I|[Ll]et me|[Ll]et's|means|meaning|indicates|bedeutet|significa|signifie)\b|означает|意味|表示`,
    String.raw`\b(?:[Tt]hat|[Tt]his|[Ii]t)(?:'s| is| was) (?:what|the|how|why|from|expected)\b|\b[Tt]h(?:at|is) (?:message|line|text|string|one)\b`,
    String.raw`\b(?:comes|came) from\b|\b(?:happens|occurs|appears|shows up|returned|raised) (?:when|if|because|only)\b|\b\d{3} (?:is|was)\b`,
    String.raw`\b(?:is|are|was|were|now) (?:fixed|handled|thrown|shown|logged|mapped|retried|caught|gone)\b|\bnow [a-z]+s\b|\btests? (?:now )?pass`,
    // The work went on after a retry.
    String.raw`[Rr]etrying\b[^\n]{0,60}?[.…)] ?[A-Z][a-z]* \w`,
    String.raw` (?:→|->|=>) |^[^\n{]*\w\.(?:[jt]sx?|py|rs|go|rb|java|ya?ml)\b`,
  ].join("|"),
);
const ADVICE =
  /^(?:[\s{}[\]"]|\W*$|\/\w|https?:|please\b|you can (?:prompt|retry|try)\b|try\b|suggested\b|learn more\b|see (?:our|https?:)|for more\b|to (?:continue|increase|monitor|get)\b|(?:check|upgrade|contact|visit) (?:your|to|https?)\b|(?:you have reached )?your (?:\w+ )?(?:limit|quota)\b|resets?\b|\* quota\b|\(?(?:(?:request|message|trace|error)[ _]?id|details?|caused by|status|code|url):)/i;

/** Splits off the adapter's progress lines. `unanswered` is the last one with a cause, if no answer follows it. */
export function withoutStatus(prose: string, dialect: AcpDialect): { answer: string; unanswered?: Notice } {
  let answer = "";
  let rest = plain(prose);
  let unanswered: (FailureNotice & { text: string }) | undefined;
  for (let rules = dialect.statusNotices ?? []; ; ) {
    const found = rules.flatMap((rule) => {
      const span = search(rule.pattern, rest);
      return span && span.end > span.start ? { rule, ...span } : [];
    });
    rules = found.map(({ rule }) => rule);
    const first = found.sort((one, other) => one.start - other.start)[0];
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
  const patterns = (dialect.errorTextPatterns ?? []).filter((rule) => !rule.errorsOnly);
  const notices = dialect.failureNotices ?? [];
  if (patterns.length + notices.length === 0) return undefined;
  for (const { index } of [...answer.matchAll(OPENING)].slice(-MAX_OPENINGS)) {
    const text = answer.slice(index).trimEnd();
    const pattern = patterns.find((rule) => opens(text, rule, true));
    const rule = pattern ?? notices.find((notice) => opens(text, notice, false));
    if (!rule) continue;
    // The rest of a quotation is quoted too, so no later opening can be a notice of its own.
    if (isQuoted(answer, index)) return undefined;
    return pattern ? { conclusion: pattern.cause, rule: nameOf(pattern), text } : explain(text, rule, dialect);
  }
  return undefined;
}

function explain(text: string, notice: FailureNotice, dialect: AcpDialect): Notice {
  const { finding } = readError({ message: text }, dialect);
  const rule = finding ? `${nameOf(notice)}: ${finding.rule}` : nameOf(notice);
  return { conclusion: finding?.conclusion ?? notice.cause, rule, text };
}

/** Whether the rule matches at the start of `text`, or after labels such as `Error: `, and no answer follows. */
function opens(text: string, { pattern }: PatternRule, asClause: boolean): boolean {
  let rest = text.replace(DECORATION, "");
  for (let labels = 0; labels < 4; labels++) {
    const end = search(pattern, rest, "atStart")?.end;
    if (end) {
      const after = rest.slice(end);
      const isClause = !asClause || /\W/.test(rest.charAt(end - 1)) || endsClause(after);
      return isClause && !NARRATION.test(rest) && after.split("\n").every((line, at) => at === 0 || ADVICE.test(line));
    }
    const label = LABEL.exec(rest);
    if (!label) break;
    rest = rest.slice(label[0].length);
  }
  return false;
}

function endsClause(after: string): boolean {
  return !CLAUSE_GOES_ON.test(after.replace(/^[.!:].*/s, "")) && CLAUSE_ENDS.test(after);
}

/** Whether the text at `index` is in quotation marks, in a list, table or block quote, or announced as a quotation. */
function isQuoted(answer: string, index: number): boolean {
  const before = answer.slice(0, index);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const paragraphStart = before.lastIndexOf("\n\n") + 1;
  const paragraph = before.slice(paragraphStart);
  if ((paragraph.match(QUOTATION_MARK)?.length ?? 0) % 2 === 1) return true;
  if (/\S$/.test(line)) return false;
  const lead = before.slice(0, paragraphStart).trimEnd();
  const context = `${lead.slice(lead.lastIndexOf("\n") + 1)}\n${paragraph}`;
  return SET_APART.test(line) || context.split("\n").some((earlier) => INTRODUCTION.test(earlier.trimEnd()));
}
