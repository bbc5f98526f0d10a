import { readBlock, readList } from "./blocks.ts";
import { REDACTED } from "./mark.ts";
import { type Name, namingOf } from "./names.ts";
import { placeOf } from "./place.ts";
import { type Reader, type Value, valueFrom } from "./reader.ts";
import { FIRST_ON_LINE, type NameLink, SEPARATORS, sticky } from "./separators.ts";
import { readColumn, readInsert } from "./tables.ts";
import { isPlaceholder, isSecretValue, looksGenerated, type ValuePlace } from "./values.ts";
import { hasCommonWord, isSentence, isWords } from "./words.ts";

const raw = String.raw;
const NAME_CLOSE = /(?:["'`]|\*\*){0,2}\]?/y;
/** What a literal may be wrapped in: a conversion, or a look-up that it is the default of. */
const WRAPPER = sticky(
  raw`(?:\(\s{0,80}|(?:new )?(?:[\w.:]{0,30}(?:[Ss]tring|Str|Secret|Some|\.from|::from|::new|\.of|[Ss]ensitive|[Bb]ytes|64[_.]?(?:[Ee]n|[Dd]e)code|[Hh]ash\w{0,6})|\[\]byte|str|btoa|atob)\(|ConvertTo-SecureString (?:-String )?|[\w.:]{0,30}(?:env|Env|ENV|Property|environ)[\w.]{0,20}\(["'][\w.]{1,60}["'], ?|[\w.$]{1,60}(?:\[["']\w{1,60}["']\])? (?:\|\||\?\?|or) |!!str |&\w{1,40} )`,
);
const SCHEME = /^(?:Bearer|Basic|Token|Bot|Api-?Key|SSWS|OAuth|Key|Negotiate|NTLM) +/i;
const BARE_SCHEME = sticky(`${SCHEME.source.slice(1)}|!!\\w+ |&[\\w-]+ (?=\\S)`, "i");
/** A name that says little is read only if something long and unbroken comes soon after it. */
const LONG_VALUE_FOLLOWS = /[^\w\n]{1,40}(?:[Vv]alue\W{1,4}|is )?[\w.~-]{0,40}?[A-Za-z\d+/]{16}/y;
/** The commonest values are no secrets under any name, and need no closer look. */
const TOO_SHORT = /[\w$]{1,2}[,;]?\r?\n/y;
const IN_A_SENTENCE =
  /(?<=[a-z] [A-Za-z]+)(?<!login \S+ \w+) (?!(?:for|of|on|to|in|is|was|are|be|as|has|will|now|still|set|reset|changed|currently|string|text|or) )(?:[a-z]{1,7}|passwords?) [a-z]/y;
const IN_AN_EXPRESSION = /[)\]](?! ?[:=] ?["'])[^:]|[.(]|, ?\w{1,12}[),]| (?:in|of) \w+[).]/y;
const isNameCharacter = new Uint8Array(128).map((_, code) => Number(/[\w-]/.test(String.fromCharCode(code))));

/** Reads the name that holds the trigger at `at`, and the value that goes with it. */
export function readNamed(reader: Reader, at: number): void {
  // A trigger may start with the space before its name.
  const name = nameAt(reader, at + 1);
  if (!name) return;
  const count = reader.secrets.length;
  const closed = reader.skip(NAME_CLOSE, name.end);
  if (readColumn(reader, name) || readInsert(reader, name) || readEarlierValue(reader, name)) return;
  for (const { link, pattern, fits } of SEPARATORS) {
    const start = reader.skip(pattern, closed);
    if (start >= 0 && fits?.(name) !== false && readValue(reader, name, link, start)) break;
  }
  if (reader.secrets.length === count) readNearby(reader, name);
}

function nameAt(reader: Reader, at: number): Name | undefined {
  const { text } = reader;
  if (at < (reader.reached.get(nameAt) ?? 0)) return undefined;
  let start = at;
  let end = at;
  while (start > at - 80 && isNameCharacter[text.charCodeAt(start - 1)]) start--;
  while (isNameCharacter[text.charCodeAt(end)]) end++;
  reader.reached.set(nameAt, end);
  if (end - start > 120) return undefined;
  let name = text.slice(start, end);
  // The commonest trigger by far is a variable called `key`, in an expression.
  if ((name === "key" || name === "keys") && reader.skip(IN_AN_EXPRESSION, end) >= 0) return undefined;
  let naming = namingOf(name);
  // In a connection string it is no working directory.
  if (name === "PWD" && text[start - 1] === ";") naming = "password";
  if (naming === "none" || reader.skip(IN_A_SENTENCE, end) >= 0) return undefined;
  // `API key` and `api.key` are one name.
  if (name.length < 6 && (text[start - 1] === " " || text[start - 1] === ".")) {
    let first = start - 1;
    while (first > start - 20 && isNameCharacter[text.charCodeAt(first - 1)]) first--;
    const longer = text.slice(first, end);
    if (first < start - 1 && namingOf(longer) === "secret") [start, name, naming] = [first, longer, "secret"];
  }
  if ((naming === "vague" || naming === "mention") && reader.skip(LONG_VALUE_FOLLOWS, end) < 0) return undefined;
  return { start, end, text: name, naming, before: reader.before(start) };
}

/** Signs, tags, sizes and the words of declarations, which any syntax may put between a name and its value. */
const MARKUP = sticky(
  raw`(?=[^\n]{0,24}[:=>"'{/]| {2}| \d )(?: / |[^\w,;.)<$%/-]|\)(?= )|;(?=s:)|\) \{|,(?=\s*"?default)|<\/?\w{1,12}>|<<<|\d{1,3}\b|(?:s|str|string|securestring|text|bash|type|value|default|defaultvalue|field|noecho|true|sensitive|reg_sz|admin|root)\b){1,60}`,
  "i",
);
const WORD = /[\w+/@#!%-][^\s"'`<>,;(){}[\]]{7,4096}/y;
const SAID_BEFORE = /([^\s"'`]{6,100})["'`]? (?:is|as) (?:the|my|your|our) (?:\w+ ){0,2}$/d;

/** For a syntax that is not known: a value close to the name, with only markup between them, that is plainly no word. */
function readNearby(reader: Reader, name: Name): void {
  if (/^\W*define\b/.test(name.before)) return;
  const start = reader.skip(MARKUP, name.end);
  const said =
    start < 0 || reader.skip(WORD, start) < 0 ? SAID_BEFORE.exec(name.before.includes("s ") ? name.before : "") : null;
  const [from, end] = said?.indices?.[1]?.map((at) => at + name.start - name.before.length) ?? [
    start,
    start < 0 ? -1 : reader.skip(WORD, start),
  ];
  if (from === undefined || end === undefined || end < 0) return;
  const text = reader.text.slice(from, end);
  // After a line break, a name with a value of its own is the next setting.
  if (/^[\w.-]+(?::|=[^=])|[./]\w+[./]/.test(text) || /^\s?[:=(]|^["']:/.test(reader.text.slice(end, end + 2))) return;
  const isChosen = name.naming !== "likely" && /^[A-Za-z]\w*(?:[@#!]\w|\d[@#!]|[a-z]\d{2,4}$)/.test(text);
  const isUnwordy =
    isChosen || ((looksGenerated(text) || /^(?=.*[a-z][A-Z])[A-Za-z]{14,}$/.test(text)) && !hasCommonWord(text));
  if (isUnwordy && isSecretValue(text, name.text, name.naming, "prose")) {
    reader.take("named secret", { start: from, end }, name.start - name.before.length, Math.max(end, name.end) + 2);
    reader.reached.set(nameAt, Math.max(end, name.end));
  }
}

/** Reads a pair whose value comes before its name, as in `value="…" name="password"`. */
function readEarlierValue(reader: Reader, name: Name): boolean {
  if (reader.skip(/["']\s{0,40}(?:\}|\/?>)/y, name.end) < 0) return false;
  const from = Math.max(0, name.start - 300);
  const found = /\bvalue["']? ?[:=] ?(?=["'][^{}<>]*\b(?:name|key)["']? ?[:=] ?["'][\w.]*$)/i.exec(
    reader.text.slice(from, name.start),
  );
  const value = found && reader.quoted(from + found.index + found[0].length);
  if (!value || !isSecretValue(value.text, name.text, name.naming, "quoted")) return false;
  reader.take("named secret", value, from + found.index, name.end + 44);
  return true;
}

/** Whether there is a value of the sort that `link` calls for, be it a secret or not. */
function readValue(reader: Reader, name: Name, link: NameLink, at: number): boolean {
  const { text } = reader;
  if (link === "assigns" && reader.skip(TOO_SHORT, at) >= 0) return true;
  if (link === "assigns" && (readBlock(reader, name, at) || readList(reader, name, at))) return true;
  let value = link === "encloses" ? enclosed(reader, at) : literal(reader, name, link, at);
  if (!value && (link === "passes" || link === "encloses")) return false;
  const schemeEnd = value || reader.skip(/key /y, at) >= 0 ? -1 : reader.skip(BARE_SCHEME, at);
  value ??= reader.value(Math.max(at, schemeEnd), name.start);
  if (link === "beside" && /^\w+=["']/.test(value.text)) return false;
  // To pass something is a verb, and a macro's secret is a string.
  if (
    link !== "assigns" &&
    !value.isQuoted &&
    (/^\W*(?:define|typedef)\b/.test(name.before) || value.text.includes('"""'))
  )
    return false;
  if ((link === "beside" || link === "says") && /^[Pp]ass$/.test(name.text) && /[^\s|│]\s*$/.test(name.before))
    return false;
  if (value.start === value.end) return link === "assigns";
  if (/cookie$/i.test(name.text)) return readCookie(reader, name, value);
  let place = placeOf(reader, name, link, at, value);
  if (value.isQuoted) {
    const scheme = SCHEME.exec(value.text)?.[0].length ?? 0;
    value = { ...value, start: value.start + scheme, text: value.text.slice(scheme) };
  } else {
    if (schemeEnd >= 0 && link === "assigns") place = "beside";
    if (place === "prose" && link === "assigns") [value, place] = phrase(reader, name, value) ?? [value, place];
    if (place === "prose" || place === "code" || !FIRST_ON_LINE.test(name.before)) value = unpunctuated(value, place);
  }
  const from = name.start - name.before.length;
  // What follows a value on its line tells a literal from code.
  const to = Math.min(reader.lineEnd(value.after), value.after + 40);
  const isBegun =
    reader.unfinished &&
    value.after === text.length &&
    link === "assigns" &&
    place !== "code" &&
    !isPlaceholder(value.text);
  if (isBegun || isSecretValue(value.text, name.text, name.naming, place)) {
    reader.take("named secret", value, from, to);
    reader.reached.set(nameAt, value.end);
  } else if (link === "assigns") reader.harmless.push({ start: from, end: to });
  return link !== "says" || reader.secrets.at(-1)?.end === value.end;
}

/** The string at `at`, perhaps inside a conversion or on the next line. */
function literal(reader: Reader, name: Name, link: NameLink, at: number): Value | undefined {
  // In `"password: " + value`, the quote closes the string that the name is in.
  const quote = reader.text.charAt(at);
  const isOpen = /["'`]/.test(quote) && (name.before + reader.text.slice(name.start, at)).split(quote).length % 2 === 0;
  if (isOpen && /^.(?:[\s,;)\]}+.:]|$)/.test(reader.text.slice(at, at + 2)) && reader.plain.depth(at) === 0) {
    return valueFrom(at, "", true);
  }
  const direct = reader.quoted(at);
  // Between backticks, prose lists names.
  if (direct && link === "passes" && quote === "`" && reader.text[name.end] === "`") return undefined;
  if (direct || link === "beside" || link === "says") return direct;
  const wrapped = Math.max(reader.skip(WRAPPER, at), reader.skip(/\r?\n[ \t]{1,80}(?=(["'])[^\n"']*\1(?! ?:))/y, at));
  return wrapped < 0 ? undefined : reader.quoted(wrapped);
}

function enclosed(reader: Reader, start: number): Value | undefined {
  const text = reader.match(/(?!<\w+>)[^\r\n]{1,4096}?(?=\]\]>|\s{0,80}<\/)|[^\s<]+$/y, start)?.[0];
  if (!text || (/^<\/|<\w+[ >].*|^\{.*\}$/.test(text) && hasCommonWord(text))) return undefined;
  return valueFrom(start, text, true);
}

/** A passphrase without quotes: the rest of the line, unless that explains the name. */
function phrase(reader: Reader, name: Name, { start }: Value): [Value, ValuePlace] | undefined {
  if (name.naming !== "password" || !FIRST_ON_LINE.test(name.before) || /[#*/]/.test(name.before)) return undefined;
  const text = reader.match(/[\w!@$%&'-]{1,40}(?: [\w!@$%&'-]{1,40}){1,11}(?=[ \t]*(?:\r?\n|$| #))/y, start)?.[0];
  if (!text || isSentence(text) || (isWords(text) && (hasCommonWord(text) || text.split(" ").length < 3)))
    return undefined;
  if (isPlaceholder(text.slice(0, text.indexOf(" ")))) return undefined;
  return [valueFrom(start, text, false), "line"];
}

/** `value` without the punctuation of the sentence or the statement around it. */
function unpunctuated(value: Value, place: ValuePlace): Value {
  if (value.text.length > 4096) return value;
  const isAmongWords = place === "prose" || place === "code";
  const lead = isAmongWords && value.text.startsWith("**") ? 2 : 0;
  const ending =
    place === "code" ? /[,;)}\]].*$/ : isAmongWords ? /(?:[.,;:)\]}"'?]|\*\*){1,4}$/ : /(?<=^[\w+/=-]{8,})[,;]$/;
  const text = value.text.slice(lead).replace(ending, "");
  return { ...value, start: value.start + lead, end: value.start + lead + text.length, text };
}

/** Most cookies are preferences, so a header goes only if one of them is generated or names a session. */
function readCookie(reader: Reader, name: Name, { start }: Value): boolean {
  const text = reader.match(/[^\r\n"'`]{1,4096}/y, start)?.[0] ?? "";
  const isSecret = (part: string): boolean =>
    looksGenerated(part.replace(/^[\w.-]*=(?=[^=])/, "").replace(/[%:|]/g, "")) ||
    isSecretValue(/^[\w.-]*(?:sess|sid|auth|token)[\w.-]*=(\S+)$/i.exec(part)?.[1] ?? "", "", "likely", "beside");
  if (/^[\w.-]+(?:=|$)/.test(text) && !text.includes(REDACTED) && text.split(/; ?/).some(isSecret)) {
    reader.take("cookie", { start, end: start + text.length }, name.start);
    reader.reached.set(nameAt, start + text.length);
  }
  return true;
}
