import { added } from "../wire/maps.ts";
import type { Span } from "../wire/spans.ts";
import { type AcpDialect, type FailureNotice, nameOf } from "./dialect.ts";
import { type RuleMatch, readError } from "./error.ts";
import { labelOf, MARK, withoutLabels } from "./labels.ts";
import { plain, search } from "./patterns.ts";
import { closes, closingStart, isQuoted } from "./quotation.ts";
import { ENOUGH, endsAsLiteral, hasErrorShape, SUSPICIOUS, weigh } from "./weigh.ts";

// Telling a notice from an answer
//
// Some adapters report a failure as ordinary text, in the same chunks as the model's answer, and then end the turn as
// if all were well. That text is a notice. A model that helps someone with an API writes the very same words, so words
// alone prove nothing. An adapter cuts in wherever the model had got to, and nothing can follow, because the turn has
// failed. So a notice opens a line or a sentence, is not quoted, and closes the text (quotation.ts). For an adapter's
// own frame that is all. Any other words are weighed (weigh.ts).
//
//   I'll read the file. API Error: 529 Overloaded       a notice: the turn broke
//   We retry on API Error: 529 Overloaded               an answer: it opens nothing
//   Here is the message. API Error: 529 Overloaded      an answer: it is presented
//   API Error: 529 Overloaded means that it is busy.    an answer: a model speaks

/** A failure that the agent's text ends in. */
export interface Notice extends RuleMatch {
  text: string;
  /** The evidence is too little to fail a turn. */
  isWeak?: boolean;
}

interface KnownOpening {
  rule: FailureNotice;
  /** Where the rule's match ends, in the text that it opens. */
  end: number;
  /** The rule's cause holds whatever the rest says. */
  isLiteral: boolean;
}

/** The rules that a dialect has for text. The first `literals` of them are literal. */
interface NoticeRules {
  rules: FailureNotice[];
  literals: number;
}

const rulesByDialect = new WeakMap<AcpDialect, NoticeRules>();
const UNEXPLAINED: RuleMatch = { conclusion: "unknown", rule: "the shape of an error" };
// Words that are the subject of a sentence are quoted without marks.
const MENTIONED = /^ ?(?:is|was|means) /i;
// Too long, or too odd, to be the end of another word by chance.
const DISTINCTIVE = /^(?:\S+ \S+ |.{13})|_/;
const MAX_OPENINGS = 60;
const MAX_MARKS_LENGTH = 12;
// Each weighing reads the rest of the text.
const MAX_WEIGHINGS = 6;
// A line start, a sentence start, or a label that was glued to earlier output with no space.
const OPENING =
  /^(?=\S)|(?<=[.!?…] )(?=\S)|(?<=[.!?…。:)`])(?=[a-z]+[ ':])|(?<=[a-z\d,])(?=(?:api )?error: |execution failed: |http \d{3}: )/gim;

/** Splits off the adapter's progress lines. `unanswered` is the last one with a cause, if no answer follows it. */
export function withoutStatus(prose: string, dialect: AcpDialect): { answer: string; unanswered?: Notice } {
  let answer = "";
  let rest = plain(prose);
  let unanswered: (FailureNotice & { text: string }) | undefined;
  for (let rules = dialect.statusNotices ?? []; ; ) {
    rules = rules.filter((rule) => search(rule.pattern, rest)?.end);
    if (rules.length === 0 && answer === "") return { answer: rest };
    const [first] = rules
      .map((rule) => ({ rule, ...(search(rule.pattern, rest) as Span) }))
      .sort((one, other) => one.start - other.start);
    const before = rest.slice(0, first?.start);
    if (before.trim()) unanswered = undefined;
    answer += before;
    if (!first) return { answer, unanswered: unanswered && explain(unanswered.text, unanswered, dialect) };
    const { cause } = first.rule;
    const isLabelled = labelOf(before) === before;
    const isMentioned = !isLabelled && (/\w $/.test(before.slice(-2)) || isQuoted(before, before.length));
    if (cause && !isMentioned) unanswered = { ...first.rule, cause, text: rest.slice(first.start, first.end).trim() };
    answer += "\n";
    rest = rest.slice(first.end);
  }
}

/** The failure notice that `answer` ends in, or else the closing words that come nearest to one. */
export function closingNotice(answer: string, dialect: AcpDialect): Notice | undefined {
  const { rules, literals } = rulesByDialect.get(dialect) ?? added(rulesByDialect, dialect, rulesOf(dialect));
  const readsShapes = Boolean(dialect.wording?.length);
  if (answer === "" || (rules.length === 0 && !readsShapes)) return undefined;
  // Only a dialect's own pattern can reach past a later paragraph of the answer.
  const shapesFrom = readsShapes ? closingStart(answer) : answer.length;
  let suspect: Notice | undefined;
  let quotedUntil = 0;
  let weighedUntil = 0;
  let weighings = 0;
  for (const index of openingsIn(answer, rules)) {
    if (index < quotedUntil) continue;
    const before = answer.slice(0, index);
    const text = answer.slice(index).trimEnd();
    const known = knownOpening(text, rules, literals);
    if (!known && !(index >= shapesFrom && hasErrorShape(before, text))) continue;
    if (isQuoted(answer, index, known && spellsStart(known.rule, text))) {
      // The rest of a quotation is quoted too.
      quotedUntil = `${answer}\n\n`.indexOf("\n\n", index);
      continue;
    }
    if (!closes(text.slice(known?.end)) || (known && MENTIONED.test(text.slice(known.end)))) continue;
    if (known?.isLiteral) {
      if (endsAsLiteral(before, text, known.end))
        return { conclusion: known.rule.cause, rule: nameOf(known.rule), text };
      continue;
    }
    if (known && !known.rule.quotable) return explain(text, known.rule, dialect);
    // What a label opens is weighed as a whole, so a later part of its line gets no second chance.
    if (index < weighedUntil || ++weighings > MAX_WEIGHINGS) continue;
    if (labelOf(text)) weighedUntil = `${answer}\n`.indexOf("\n", index);
    const { finding } = readError(text, dialect);
    const weight = weigh({ before, text, finding, known }, dialect);
    if (weight < SUSPICIOUS) continue;
    const notice = known ? explain(text, known.rule, dialect) : { ...(finding ?? UNEXPLAINED), text };
    if (weight >= ENOUGH) return notice;
    suspect ??= { ...notice, isWeak: true };
  }
  return suspect;
}

function rulesOf({ errorTextPatterns = [], failureNotices = [] }: AcpDialect): NoticeRules {
  const literals = errorTextPatterns.filter((rule) => !rule.errorsOnly);
  return { rules: [...literals, ...failureNotices], literals: literals.length };
}

function openingsIn(answer: string, rules: FailureNotice[]): number[] {
  const starts: number[] = [];
  // An opening has no length, so each search starts one further on.
  for (OPENING.lastIndex = 0; OPENING.test(answer); OPENING.lastIndex++) starts.push(OPENING.lastIndex);
  let openings = starts.slice(-MAX_OPENINGS);
  // Output may be cut off anywhere. Known words that start inside a word, or right behind a sentence, were glued on.
  const lineStart = answer.trimEnd().lastIndexOf("\n\n", answer.length - 300) + 1;
  const tail = answer.slice(lineStart);
  for (const { pattern } of rules) {
    const found = search(pattern, tail);
    if (!found) continue;
    const { start, end } = found;
    const [before, words] = [tail.slice(Math.max(start - 3, 0), start), tail.slice(start, end)];
    const isInWord = /[\w,]$/.test(before) && DISTINCTIVE.test(words);
    // `OPENING` finds no sign that is glued to a sentence, and no indentation.
    const isOdd = /^[^a-z\n]/i.test(words) && /^$|\n$|\D[.!?…。] ?$/.test(before);
    if (isInWord || isOdd) openings = [...new Set([...openings, lineStart + start])].sort((one, other) => one - other);
  }
  return openings;
}

/** The first rule that `text` opens with, after any labels such as `Error: `. The first `literals` rules are literal. */
function knownOpening(text: string, rules: FailureNotice[], literals: number): KnownOpening | undefined {
  const forms: string[] = [];
  for (const form of withoutLabels(text.replace(MARK, ""))) forms.push(...withItsMarks(form, text));
  let quotable: KnownOpening | undefined;
  for (const rule of rules) {
    for (const form of forms) {
      const length = search(rule.pattern, form, "atStart")?.end;
      if (!length) continue;
      const known = { rule, end: text.length - form.length + length, isLiteral: rules.indexOf(rule) < literals };
      if (!rule.quotable) return known;
      quotable ??= known;
    }
  }
  return quotable;
}

/** `form`, which ends `text`, with each number of the marks before it. A dialect's opening may start with any of them. */
function withItsMarks(form: string, text: string): string[] {
  const start = text.length - form.length;
  const forms = [form];
  for (let at = start - 1; at >= Math.max(start - MAX_MARKS_LENGTH, 0); at--) {
    if (MARK.exec(text.slice(at, start + 1))?.[0].length === start - at) forms.push(text.slice(at));
  }
  return forms;
}

/** Whether the rule asks for the very character that `text` starts with, where a wildcard would take any. */
function spellsStart({ pattern }: FailureNotice, text: string): boolean {
  return Boolean(search(pattern, text, "atStart")) && !search(pattern, `\0${text.slice(1)}`, "atStart");
}

function explain(text: string, notice: FailureNotice, dialect: AcpDialect): Notice {
  const { finding } = readError({ message: text }, dialect);
  const rule = [...new Set([nameOf(notice), finding?.rule ?? nameOf(notice)])].join(": ");
  return { conclusion: finding?.conclusion ?? notice.cause, rule, text };
}
