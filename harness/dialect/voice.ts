// How the text around an error's wording shows that a model is speaking of the error, and no adapter reporting it.

const SET_APART = /^(?:\s{2}|\t|\s?(?:[>|#]|[-*+•] |\d{1,3}[.)] ))/;
const QUOTATION_MARK = /["`“”„«»「」]/g;
const INTRODUCTION =
  /(?:[:：][*_]{0,2}|\b(?:says|said|reads|prints|(?:message|error|line) (?:is|was)|as follows\.?|like this\.?)|\b(?:here(?:'s| is| are)|following|below)\b[^.]{0,40}\b(?:errors?|messages?|logs?|wording)\b[^.]{0,60}\.?)$/i;
const CLAUSE_GOES_ON =
  /^(?:\S*\s+(?:is|are|was|were|can|will|errors?|messages?)\b|["'`”]|\?|, (?:which|so|because|but|and|as)\b)/i;
const CLAUSE_ENDS =
  /^[\w']*(?:(?: [\w'-]+){0,3}\s*(?:$|[.!:;·∙|({[\]\n]|[-–—] )|,| (?:for|on|in|at|by|to|until|after|from|with|\d+)\b)/i;
// How an answer speaks about an error. No API's message speaks like this.
const NARRATION = new RegExp(
  [
    String.raw`\b(?:I|[Ll]et me|[Ll]et's|means|meaning|indicates|bedeutet|significa|signifie)\b|означает|意味|表示`,
    String.raw`\b(?:[Tt]hat|[Tt]his|[Ii]t)(?:'s| is| was) (?:what|the|how|why|from|expected)\b|\b[Tt]h(?:at|is) (?:message|line|text|string|one|prefix)\b|\byour code\b`,
    String.raw`\b(?:comes|came) from\b|\b(?:happens|occurs|appears|shows up|returned|raised) (?:when|if|because|only)\b|\b\d{3} (?:is|was|handling|errors|responses)\b`,
    String.raw`\b(?:is|are|was|were|now) (?:fixed|handled|thrown|shown|logged|mapped|retried|caught|gone)\b|\bnow [a-z]+s\b|\btests? (?:now )?pass`,
    // The work went on after a retry.
    String.raw`[Rr]etrying\b[^\n]{0,60}?[.…)] ?[A-Z][a-z]* \w`,
    String.raw` (?:→|->|=>) |^[^\n{]*\w\.(?:[jt]sx?|py|rs|go|rb|java|ya?ml)\b`,
  ].join("|"),
);
const ADVICE = new RegExp(
  `^(?:${[
    // Blank lines, stack traces, JSON, slash commands and links.
    String.raw`[\s{}[\]"]|\W*$|/\w|https?:`,
    String.raw`(?:please|try|suggested|learn more|for more|see our|resets?|you can (?:prompt|retry|try))\b`,
    String.raw`(?:to (?:continue|increase|monitor|get)|(?:check|upgrade|contact|visit|see) (?:your|to|https?))\b`,
    String.raw`(?:\* |(?:you have reached )?your (?:\w+ ){0,2})(?:limit|quota)\b`,
    String.raw`\(?(?:(?:request|message|trace|error)[ _]?id|details?|caused by|status|(?:error )?code|url):`,
  ].join("|")})`,
  "i",
);

/** Whether the text at `index` is in quotation marks, in a list, table or block quote, or announced as a quotation. */
export function isQuoted(answer: string, index: number): boolean {
  const before = answer.slice(0, index);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const paragraphStart = before.lastIndexOf("\n\n") + 1;
  const paragraph = before.slice(paragraphStart);
  if ((paragraph.match(QUOTATION_MARK)?.length ?? 0) % 2 === 1) return true;
  if (/\S$/.test(line)) return false;
  const lead = before.slice(0, paragraphStart).trimEnd();
  const context = `${lead.slice(lead.lastIndexOf("\n") + 1)}\n${paragraph}`;
  return (
    SET_APART.test(answer.slice(index - line.length)) ||
    context.split("\n").some((earlier) => INTRODUCTION.test(earlier.trimEnd()))
  );
}

export function narrates(text: string): boolean {
  return NARRATION.test(text);
}

/** Whether each line after the first is advice, a detail, or goes on from a colon. */
export function isAllAdvice(text: string): boolean {
  return text.split("\n").every((line, at, lines) => at === 0 || lines[at - 1]?.endsWith(":") || ADVICE.test(line));
}

/** Whether `after`, which follows a match, ends its clause or adds only a detail. */
export function endsClause(after: string): boolean {
  return !CLAUSE_GOES_ON.test(after.replace(/^[.!:].*/s, "")) && CLAUSE_ENDS.test(after);
}
