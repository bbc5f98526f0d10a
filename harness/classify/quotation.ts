// How the text around an error's wording shows that a model is speaking of the error, and no adapter reporting it.

const SET_APART = /^(?:\s{2}|\t|\s?(?:[>|#]|[-*+•] |\d{1,3}[.)] ))/;
const LIST_ITEM = /^\s*(?:[-*+•] |\d{1,3}[.)] |\|)/;
const QUOTATION_MARK = /["`“”„«»「」]/g;
const LEADS_IN =
  /(?:[:：][*_]{0,2}|\b(?:says|said|reads|prints|printed|shows|gives|lautet|(?:message|error|line) (?:is|was)|as follows\.?|like (?:this|so)\.?|(?:answers|replies|responds|fails) with|(?:print|logg|return|show)ed this\b.{0,30}|(?:following|below)\.)|(?:如下|次のとおり|以下の|다음과 같).{0,12})$/i;
const WORDING = String.raw`\b(?:errors?|messages?|logs?|wording|translation|headlines?|banner|toast|(?:expected|exact|sample|example|suggested) (?:output|text|copy|response)|[a-z]+er version)\b`;
const PRESENTS = new RegExp(
  [
    String.raw`\b(?:here(?:'s| is| are)|following|below|voici)\b.{0,40}${WORDING}|\badded \w+ (?:strings?|messages?)\b`,
    // A heading, or a line that has no end of its own.
    String.raw`${WORDING}(?: \w+){0,3}[*_]{0,2}$`,
  ].join("|"),
  "i",
);
// What an agent says before a tool call, which a failure then cuts off. It often ends in a colon.
const INTENT =
  /^\W*(?:(?:now|next|first|ok(?:ay)?),? )?(?:let me|let's|I'll|I will|I'm going to) (?!show|quote|paste|give|repeat)/i;
const TELLS_OF_FAILURE =
  /\b(?:fail(?:s|ed)|errors?|could(?:n't| not)|can(?:'t|not)|unable|returned|rejected|refused|stop(?:ped)?|reason)\b/i;
// A paragraph after which an error's words are its evidence or its subject.
const REPORTS = new RegExp(
  [
    // What happened when something was tried.
    String.raw`\b(?:fail(?:s|ed)|could(?:n't| not)|can(?:'t|not)|unable|reject|refus|reproduc|crash|symptom)`,
    String.raw`\b(?:(?:print|answer|respond|repli|return|report|show|logg|exit|stopp)ed|I (?:called|got|saw)|says|said|gave|threw|came back|(?:ends|ended|answers|responds) with|logs?|stderr)\b`,
    // A text that was asked for.
    String.raw`\b(?:wording|copy|draft|translat\w+|messages?|banner|toast|fixture|option \w|suggest\w*)\b`,
    // It points ahead, or is a heading.
    String.raw`(?:\bthis(?: one)?\W*|\?)$|^#+ .*$|^\*\*.*\*\*$`,
    // Spanish, Portuguese, French, Italian, German, Russian, Chinese, Japanese and Korean for "message" and "failed".
    String.raw`mensa[jg]e|messaggio|meldung|fehlgeschlagen|fall[oó]\s|falhou|échou|сообщени|消息|提示|失败|メッセージ|失敗|메시지|실패`,
  ].join("|"),
  "i",
);
// What a service's message goes on about, after its first sentence.
const SERVICE_TALK =
  /\b(?:please|try|retry|wait|again|start a new|check the request|upgrade|purchase|visit|contact|switch|learn more|persists?|must|limits?|quota|usage|credits?|billing|resets?|request(?:ed| ?id)|(?:sign|log) ?in|api key|server-side|status|to continue)\b|https?:|(?:^|\s)\/\w/i;
const REASON_PHRASE =
  "Bad Request|Unauthorized|Payment Required|Forbidden|Not Found|Too Many Requests|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Timeout|Overloaded";
// A status that is the subject of a sentence, in any language. An API's own message has a capital, or is one of a few.
const STATUS_AS_SUBJECT = new RegExp(
  String.raw`^[^\n{]{0,40}\b[45]\d\d (?:(?:${REASON_PHRASE}) )?(?!status code|due to|upstream|no |not |invalid|insufficient|errors?\W|terminated|unknown|prompt|\w+[._]\w)[\p{Ll}\p{Lo}]`,
  "u",
);
const PREDICATE = /^(?: \w+)? (?:is|are|was|were|has|can|will|should|because)\b|^, (?:according|which|so|but)\b/;
const SENTENCE_END = /(?<=[.!?]) +(?![a-z]{1,2} \d)|[。;] ?| — /;
const LAST_SENTENCE = /^.*[.!?] (?=\S)/;
const CLAUSE_GOES_ON =
  /^(?:\S*\s+(?:is|are|was|were|can|will|errors?|messages?)\b|["'`”]|\?|, (?:which|so|because|but|and|as)\b)/i;
const CLAUSE_ENDS =
  /^[\w']*(?:(?: [\w'-]+){0,3}\s*(?:$|[.!:;·∙|({[\]\n]|[-–—] )|,| (?:for|on|in|at|by|to|until|after|from|with|\d+)\b)/i;
// How an answer speaks about an error. No API's message speaks like this.
const NARRATION = new RegExp(
  [
    String.raw`\b(?:I|[Ll]et me|[Ll]et's|means|meaning|indicates|bedeutet|significa|signifie)\b|означает|意味|表示`,
    String.raw`\b(?:[Tt]hat|[Tt]his|[Ii]t)(?:'s| is| was) (?:what|the|how|why|from|expected)\b|\b[Tt]h(?:at|is) (?:message|line|text|string|sentence|one|prefix)\b|\byour code\b`,
    String.raw`\b(?:comes|came) from\b|\b(?:happens|occurs|appears|shows up|returned|raised) (?:when|if|because|only)\b|\b\d{3} (?:is|was|should|handling|errors|responses)\b`,
    String.raw`, so |, and the \w+ \w+s |: (?:is|are) |\bthen (?:resend|rerun|retry)\b(?! your message)`,
    String.raw`\b(?:is|are|was|were|now) (?:fixed|handled|thrown|shown|logged|printed|mapped|retried|caught|gone)\b|\bnow [a-z]+s\b|\btests? (?:now )?pass`,
    String.raw`\b(?:sends|logs|prints|returns|throws|does) (?:this|that)\b|\bwhenever\b|, which (?:is|was|would)\b|\b(?:raised|thrown) by\b`,
    String.raw`\b(?:[Tt]he|[Tt]his|[Yy]our) (?:tests?|fixture|mock|wrapper|helper)\b|\(\)\x60|\bare now\b`,
    String.raw`\b(?:usually(?! temporary)|typically|probably|nothing to|went through|(?:appears?|occurs?|seen) (?:\d+ times|once|twice))\b`,
    String.raw`\b(?:no longer|never) (?!supports|exists)[a-z]+s\b|\b(?:is|was|are) (?:resolved|covered|harmless|the only)\b|\b(?:parses|maps|points|translates|refers) (?:to|as|correctly)\b`,
    String.raw`\b(?:is|are) (?:what|how|now)\b|'s (?:way|wording|name) |\x60(?:\.env|[A-Z]\w+Error\x60)`,
    // What follows the label defines it or speaks to the reader, where a message would stand.
    String.raw`^[^:\n]*: (?:\w+Error: )?(?:that is|your|its|an? (?!(?:\w+ )?error)\w+|handled|seen|\d+ (?:times|occurrences)|[a-z]+s (?:the|an?|\w+ that))\b`,
    // The work went on after a retry.
    String.raw`[Rr]etrying\b[^\n]{0,60}?[.…)] ?[A-Z][a-z]* \w`,
    String.raw` (?:→|->|=>) |^[^\n{]*\w\.(?:[jt]sx?|py|rs|go|rb|java|ya?ml)\b`,
  ].join("|"),
);
const ADVICE = new RegExp(
  `^(?:${[
    // Blank lines, stack traces, JSON, HTML, slash commands and links.
    String.raw`[\s{}[\]"]|\W*$|<\/?(?:html|head|body|title|center|h[1r]|meta|p)\b|/\w|https?:`,
    String.raw`(?:please|try|suggested|learn more|for more|see our|(?:access )?resets?|you can (?:prompt|retry|try))\b`,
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
  const earlier = `${lead.slice(lead.lastIndexOf("\n") + 1)}\n${paragraph}`.split("\n").map(lastSentence);
  if (SET_APART.test(answer.slice(index - line.length)) || earlier.some(introduces)) return true;
  // An adapter seldom cuts in just after a sentence about a failure, and an answer often goes on with its words.
  return TELLS_OF_FAILURE.test(lastSentence(line)) && !INTENT.test(lastSentence(line));
}

function lastSentence(line: string): string {
  return line.trimEnd().replace(LAST_SENTENCE, "");
}

function introduces(sentence: string): boolean {
  if (INTENT.test(sentence)) return false;
  return LEADS_IN.test(sentence) || (PRESENTS.test(sentence) && !LIST_ITEM.test(sentence));
}

/** Whether the paragraph that `before` ends in reports a result or offers a wording, and is no plan that was cut off. */
export function followsReport(before: string): boolean {
  const lead = before.trimEnd();
  const paragraph = lead.slice(lead.lastIndexOf("\n\n") + 1).trim();
  return /\s$/.test(before) && REPORTS.test(paragraph) && !INTENT.test(lastSentence(paragraph));
}

/** Whether a model's voice shows. */
export function narrates(text: string): boolean {
  return NARRATION.test(withoutJson(text));
}

/** Whether the line of a match that ends at `end` is a service's throughout. */
export function soundsLikeService(text: string, end: number): boolean {
  const [line = ""] = withoutJson(text)
    .slice(end - 1)
    .split("\n");
  const [, ...later] = line.split(SENTENCE_END);
  if (STATUS_AS_SUBJECT.test(text) || PREDICATE.test(text.slice(end))) return false;
  return later.every((part) => !/\p{L}/u.test(part) || SERVICE_TALK.test(part));
}

/** An API's JSON may hold any words. */
function withoutJson(text: string): string {
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}")];
  return start >= 0 && end > start ? text.slice(0, start + 1) + text.slice(end) : text;
}

/** Whether each line after the first is advice, a detail, or goes on from a colon. */
export function isAllAdvice(text: string): boolean {
  return text.split("\n").every((line, at, lines) => at === 0 || lines[at - 1]?.endsWith(":") || ADVICE.test(line));
}

/** Whether `after`, which follows a match, ends its clause or adds only a detail. */
export function endsClause(after: string): boolean {
  return !CLAUSE_GOES_ON.test(after.replace(/^[.!:].*/s, "")) && CLAUSE_ENDS.test(after);
}
