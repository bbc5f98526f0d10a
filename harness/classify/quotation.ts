// Where an error's words stand in a text: inside a quotation, after words that present them, or at its close.
import { labelOf } from "./labels.ts";
import { wordingOf } from "./words.ts";

/** How the text before an error's words bears on them. */
export type Lead = "none" | "cut off" | "progress" | "statement" | "tells of failure" | "presents";

const SET_APART = /^(?:\s{2}|\t|\s?(?:[>|#]|[-*+•] |\d{1,3}[.)] ))/;
const QUOTATION_MARK = /["`“”„«»「」]/g;
const ANNOUNCES =
  /(?:[:：]|\b(?:says|reads|is|was|with|follows|following|below|like this)\.?|如下.?|次の.{0,12})[*_]{0,2}$|\b(?:here|following|last|exact|expected|suggested|common)\b.{0,30}\b(?:errors?|messages?|logs?|wording|copy)\b[\w ]{0,20}\W*$/;
// What an agent says before a tool call, which a failure then cuts off. It often ends in a colon.
const INTENT = /^\W*(?:\w+,? )?(?:let me|let's|i'll|i will|i'm going to) (?!show|quote|paste|give)/;
const PRESENTS =
  /\b(?:print|respon[ds]|repl[yi]|return|report|show|sa(?:ys|id)|thr[oe]w|g[ao](?:t|ve)\b|c[ao]mes? back|logs?\b|logged|stderr|expected|messages?\b|wording|copy|draft|translat|banner|string|toast|version|suggest|example|(?:sample|the) output)|\b(?:an|this|one) error|\b(?:this|sees?|gets?)\W*$|\?$|^#|^\*\*.*\*\*$/;
const TELLS_OF_FAILURE =
  /\b(?:fail|could(?:n't| not)|can(?:'t|not)|unable|reject|refus|reproduc|(?:ran|called|tried|still|again)\b)/;
// Real output before a failure tells of the model's own work. Any other statement may be what the error bears out.
const PROGRESS = /\b(?:i|done|now|next|first|here|changes)\b/;
// What may follow a failure's first paragraph: a stack, JSON, markup, a field, a link, or advice.
const DETAIL = /^(?:\s|[^\p{L}\d]|[\w -]{1,40}[:=]\s|x\b)/u;

/** What a service tells its user to do, or when it will work again. */
export const ADVICE: RegExp =
  /\b(?:please|try(?:ing)? again|retry (?:in|after|later)|resets? (?:at|in|on|after|(?:\w{3} )?\d\w*)|will refresh|come back (?:in|later|tomorrow)|upgrade|contact|visit|to continue|check your|switch to|start a new|learn more|more (?:information|details))\b|\brun (?:\/[a-z]+|login)|请/;

/**
 * Whether the text at `index` is in quotation marks, in a list, table or block quote, or announced as a quotation.
 * With `ownsMark`, a bullet or the like at `index` is the adapter's own, and sets nothing apart.
 */
export function isQuoted(answer: string, index: number, ownsMark = false): boolean {
  const before = answer.slice(0, index);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const paragraph = before.slice(before.lastIndexOf("\n\n") + 1);
  if ((paragraph.match(QUOTATION_MARK)?.length ?? 0) % 2 === 1) return true;
  // Output may be cut off in a list item or a heading, and the notice is then glued to it.
  if (/\S$/.test(line)) return /^(?:\s{4}|\t|>)/.test(line);
  if (SET_APART.test(ownsMark ? line : answer.slice(index - line.length))) return true;
  const earlier = [lastLine(before.slice(0, before.length - paragraph.length)), ...paragraph.split("\n")];
  return earlier.map(lastSentence).some((sentence) => ANNOUNCES.test(sentence) && !INTENT.test(sentence));
}

export function leadOf(before: string): Lead {
  const lead = before.trimEnd();
  if (lead === "") return "none";
  const paragraph = wordingOf(lead.slice(lead.lastIndexOf("\n\n") + 1).trim()).prose;
  const sentence = lastSentence(lastLine(paragraph));
  // A model leaves a space after its own sentence, and an adapter does not.
  if (INTENT.test(sentence) || /[.!…]$/.test(before)) return "cut off";
  if (PRESENTS.test(paragraph)) return "presents";
  if (lead === before) return "cut off";
  // A line that has no end of its own is a heading.
  if (/^[\p{L} ]{1,60}$/u.test(paragraph)) return "presents";
  return TELLS_OF_FAILURE.test(paragraph) ? "tells of failure" : PROGRESS.test(paragraph) ? "progress" : "statement";
}

/** Whether only details and advice follow the paragraph that `text` starts in. */
export function closes(text: string): boolean {
  return closingStart(text) === 0;
}

/** Where the last paragraph starts that is neither a detail of the one before it nor advice. */
export function closingStart(text: string): number {
  if (!text.includes("\n\n")) return 0;
  const paragraphs = text.split("\n\n");
  let start = text.length + 2;
  for (let at = paragraphs.length - 1; at > 0; at--) {
    const paragraph = paragraphs[at] ?? "";
    start -= paragraph.length + 2;
    if (!continues(paragraphs[at - 1] ?? "", paragraph.replace(/^\n/, ""))) return start;
  }
  return 0;
}

function continues(previous: string, paragraph: string): boolean {
  // A heading or a label has its message below it.
  if (paragraph === "" || previous.endsWith(":")) return true;
  if (/^[\w ]{0,30}$/.test(previous) && /^your? /i.test(paragraph)) return true;
  // Each layer below an adapter may add a paragraph under its own label.
  if (labelOf(previous) && labelOf(paragraph)) return true;
  const { prose } = wordingOf(paragraph);
  return DETAIL.test(prose) || ADVICE.test(prose);
}

function lastLine(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf("\n") + 1);
}

function lastSentence(line: string): string {
  return line
    .trimEnd()
    .toLowerCase()
    .replace(/^.*[.!?] (?=\S)/, "");
}
