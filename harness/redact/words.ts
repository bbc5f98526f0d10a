import { wordsOf } from "../wire/rewrite.ts";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Literals, types and states, which stand where a value would in code, in a schema or in a report. */
export const KEYWORDS: Set<string> = setOf(`true false null nil none undefined void yes off nan new await async
  function lambda typeof yield return this self string str number int integer bool boolean any unknown never object
  bytes text char varchar float symbol array list dict map optional required enabled disabled empty unset not set
  missing present invalid valid expired hidden masked redacted filtered removed omitted sensitive include omit
  same-origin inherit read write default auto always bearer basic digest negotiate oauth oauth2 todo tbd fixme n/a
  readonly keyof unique class import require error failed ok description incorrect mandatory provided configured`);

/** The words that names in code and labels are made of. A random value is most unlikely to hold a long one. */
const COMMON = setOf(`access account action active admin after agent alias api app apply arg args argument argv array
  assert attr attribute auth authorization base basic bearer before begin block body brace bracket buffer build byte
  cache call cancel cancellation change char check class client close code colon comma command comment config
  configuration confirm connect connection const content context cookie copy create cred credential ctx current data
  database decode decrypt default define delete digest element else empty encode encrypt end entry env environ
  environment equal error escape event existing expect export expression extract fetch field file filter find first
  flag form format from func function generate get getenv getpass global grant handle hash hashed header host
  identifier import index info init input inner instance invalid item join json jwt key keyword kind label last left
  length line link list literal load local login lookup main make marker match message meta method mode model module
  name new next node number oauth object old open operator option opts other output page param parameter paren parent
  parse parser pass passphrase passwd password path pattern payload peek plain port prefix prev previous private
  process project prompt prop property provider public punctuation punctuator query random raw read record refresh
  regex remove render replace req request require res reset resolve response result right root run runtime save schema
  scope secret secure security self server service session set setting show sign signature source space split start
  state statement static status storage store stored stream string strip style symbol system tag target temp template
  text theme this timeout token trim type update url use user username util uuid validate value var variable vault
  verify version anchor directive modifier transformer supplier scan lex protocol task metadata resource interpolation whitespace window word write`);

const FUNCTION_WORDS =
  /\b(?:the|an?|to|of|is|are|was|be|for|in|on|or|and|if|it|that|this|with|not|no|your?|must|should|can|will|from|by|when|has|at|as)\b/i;

export function isCommonWord(word: string): boolean {
  return COMMON.has(word) || (word.endsWith("s") && COMMON.has(word.slice(0, -1)));
}

/** Whether `text` holds a word that programs use, spelled as they spell it. */
export function hasCommonWord(text: string): boolean {
  const words = text
    .slice(0, 100)
    .match(/(?:[A-Z]|(?<![A-Za-z\d]))[a-z]{3,}(?![a-z])|\b[A-Z]{4,}(?![A-Za-z])|(?<=_)[A-Z]{3,}/g);
  return (words ?? []).some((word) => word.length > 3 && isCommonWord(word.toLowerCase())) || SHORT_WORD.test(text);
}

const SHORT_WORD = /^\W?(?:env|req|res|ctx|cfg|get|var|os|str|new)(?:[._][a-z_A-Z]+$|\.[a-z]{3,}[.([]|[([]["'])/;

/** Whether a word in lower case could be said aloud. */
function isSayable(word: string): boolean {
  if (word.length <= 3 || isCommonWord(word)) return true;
  const sounds = word.replace(/tch|ght|sql|st|[cstpwg]h|ck|ng|qu|([a-z])\1/g, (pair) =>
    /[eo]/.test(pair) ? "e" : "t",
  );
  return (
    /[aeiouy]/.test(sounds) &&
    !/[^aeiouy]{4}(?!$)|[^aeiouy]{5}|[aeiou]{4}|q|[jvz][^aeiouy]|[^aeiouyn]x|[^aeiouybdn]j/.test(sounds)
  );
}

/** Whether `text` is words and nothing else, joined as in prose, in a folder's name or in code. */
export function isWords(text: string): boolean {
  if (text.length > 100 || !/^[\W_]{0,2}[A-Za-z]+(?:[ ._/:'’-]{1,3}[A-Za-z]+)*[\W_]{0,2}$/.test(text)) return false;
  const words = wordsOf(text.replace(/([A-Z]{2})([A-Z][a-z]{2})/g, "$1 $2")).split(" ");
  const isChopped = /[a-z][A-Z]/.test(text) && words.join("").length < 3 * words.length;
  return !isChopped && words.every((word) => word.length <= 18 && isSayable(word));
}

/** Like `isWords`, but with room for the names of products and projects, which need not be easy to say. */
export function mayBeWords(text: string): boolean {
  const hasVowels = (word: string): boolean =>
    word.length < 7 || word.replace(/[^aeiouy]/gi, "").length * 5 >= word.length;
  return (
    isWords(text) ||
    (/^[A-Z]?[a-z]{1,12}(?:[._-][a-z\d]{1,3}|[._-][a-z]{4,12}){0,5}$/.test(text) &&
      text.split(/[._-]/).every(hasVowels))
  );
}

/** Whether `text` reads like a sentence or a label, which a passphrase does not. */
export function isSentence(text: string): boolean {
  if (!/\S\s+\S/.test(text)) return false;
  return (
    FUNCTION_WORDS.test(text) || /^\W*[A-Z][a-z]*\s[^\d]*$|[.:?…]$|[^\0-\x7f]|\s[=+|&<>-]+\s|%[sd]\b|=$|="/.test(text)
  );
}
