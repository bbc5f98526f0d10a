// The marks and labels that a program puts before a failure's message, as in `⚠ Request failed: 503 …`.

/** The signs that terminals put before a failure. */
export const MARK: RegExp = /^(?:(?![✅✔])[\p{Extended_Pictographic}✕✗✘×■⎿[]\uFE0F?\s*|\*(?=\w))+/u;

/** An HTTP status that opens a message. */
export const STATUS: RegExp = /^(?:http )?[45]\d\d(?::| [-–—])?(?: |$)/i;

const REASON =
  "bad (?:request|gateway)|unauthorized|payment required|forbidden|not found|too many requests|internal server error|service unavailable|(?:gateway|request) timeout|overloaded";

/** A status in words, which opens prose in lower case. */
export const REASON_PHRASE: RegExp = new RegExp(`^(?:${REASON})`);

/** A failure's kind as a service spells it, such as `PERMISSION_DENIED`, or any constant that has a status behind it. */
export const KIND: string = String.raw`[a-z]+_\w*ed\b|[a-z]+_\w+(?= \((?:\w+ )?[45]\d\d\))`;

const MAX_LABELS = 4;
// The parts of an agent that can fail. "Deploy failed:" is a model's report, and "Model call failed:" an adapter's.
const PART =
  "(?:api|llm|models?|providers?|agent|request|call|execution|stream|prompt|turn|chat|inference|generation|completion|response|authentication|compaction|connection|network|server|upstream|internal|unexpected|retryable|(?:\\w+-)?acp)";
const HEAD = [
  String.raw`(?:[\w-]{3,} |ai ){0,3}${PART} (?:error|exception)|[\w.]*(?:error|exception)|[\w-]+ error(?=: (?:\d{3} )?(?:\{|failed))`,
  String.raw`(?:\w+,? ){0,2}(?:${PART} (?:failed|failure|rejected|interrupted)|stream \w+ed(?: out)?)|fatal`,
  REASON,
  KIND,
  String.raw`post "\S{1,200}"(?=: \d{3} )`,
  String.raw`(?:failed to|unable to|could not) (?:authenticate|(?:\w+ ){1,3}${PART})`,
  String.raw`an (?:\w+ )?error occurred|(?:\w+, )?something went wrong|(?:sorry, |i apologize, but )?(?:\w+ ){1,2}(?:encountered|returned|\w+ed (?:with|due to)|ran into) an? (?:\w+ )?(?:error|problem)`,
].join("|");
const QUALIFIER = String.raw` (?:code|details|from|calling|during|before|while|when|with|after|running|\w+ing (?:with|to))\b[^:\n]{0,50}`;
const ASIDE = String.raw` ?\(?\d{3}\)?| \([^\n)]{1,60}\)| \w+_\w+`;
// Most sentences fail this, at a small part of the cost of `LABEL`.
const MAY_BE_LABELLED = /^[^\n:\]]{1,200}[:\]]/;
const LABEL = new RegExp(String.raw`^\**(?:${HEAD})(?:${QUALIFIER})?(?:${ASIDE})?\**(?::\**|\])\s+`, "i");

/** `text` as it is, and without each of the labels that it starts with, such as `Error: `. */
export function withoutLabels(text: string): string[] {
  const forms = [text];
  for (let rest = text; forms.length <= MAX_LABELS; forms.push(rest)) {
    const label = labelOf(rest) ?? STATUS.exec(rest)?.[0];
    if (!label) break;
    rest = rest.replace(MARK, "").slice(label.length).replace(MARK, "");
  }
  return forms;
}

/** The label that `text` starts with, after any mark. */
export function labelOf(text: string): string | undefined {
  return MAY_BE_LABELLED.test(text) ? LABEL.exec(text.replace(MARK, ""))?.[0] : undefined;
}
