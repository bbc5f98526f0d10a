import { wordsOf } from "../wire/rewrite.ts";
import { REDACTED } from "./mark.ts";
import type { Naming } from "./names.ts";
import { hasCommonWord, isCommonWord, isSentence, isWords, KEYWORDS, mayBeWords } from "./words.ts";

/** Where a value stands, which decides what else it could be. */
export type ValuePlace =
  /** Between quotes or tags: a literal, or a label. */
  | "quoted"
  /** `NAME=value` or `--flag value`: a literal, or a shell's variable. */
  | "setting"
  /** The rest of a line: a literal in a config file, or the end of a statement. */
  | "line"
  /** Beside its name with no sign between, as in a table: a literal, or a short word about it. */
  | "beside"
  /** Among other words. */
  | "prose"
  /** In a statement, where a bare word is a variable. */
  | "code";

const TEMPLATE =
  /\{\{\s?[\w.$][\w.$:| "'()-]*\s?\}\}|(?:^|\s)[\w.:/=@"'-]*[$#]\{\s?(?:[A-Za-z_][\w.]{2,}\}|(?:[A-Z_][A-Z\d_]{2,}|[A-Za-z_.]{4,})[:([ ].*\})|^[$#]\{[A-Za-z_.]{4,}[:([][\w .:?$=/"'()[\]-]*$|^\$\{\w+\}$|^(?:\$?\{\{|\$\{|\$\(|<%=?|\{%|<\?(?:php|=))(?:\s|$)|^\$\([a-z]{2,}(?:\s|$)|^%(?:[A-Z_]+%|\(\w+\)s|[sdvq])$|^\$(?:env:)?(?:[A-Z_]+\d?|\w{1,5})$|^\{\d?\}$/;
const FILLER =
  /^(?:[\W_]{1,7}|[a-z_-]{0,12}(?:x{4,}|X{4,}|\*{3,}|•{3,}|\.\.\.|…)[xX*•.…_-]*|x+|X+|(.)\1+)$|\*{5}|^\w{1,12}[\w-]{0,4}\.\.\.\w{0,6}$/;
const INSTRUCTION =
  /^(?:your|insert|replace|enter|put|add|paste)\b.*\b(?:key|token|secret|password|pass|here|me|this)\b|\byour (?:\w+ )?(?:key|token|secret|password)\b|\b(?:key|token|secret|password|goes) here$|\b(?:placeholder|redacted)\b|^(?:change ?me|placeholder|example|yourpassword|yourtoken|yourapikey)$/;
const REFERENCE =
  /^(?:(?:op|vault|file|ref\+\w+):\/\/|(?:env|vault|file|secret|keyring):[A-Z_a-z/]|arn:aws|ENC[[(]|!(?:Ref|Sub|GetAtt|vault|secret|env)\b|https?:\/\/[^@?]*$)/;
const PATH = /^(?:~|\.{1,2}|\$\w+|[A-Z]:)?(?:[/\\\t\n\r][\w.@ -]+)+[/\\]?$/;

/** Whether `value` only stands for a secret: a variable, a template, a blank to fill in, or where the secret is kept. */
export function isPlaceholder(value: string): boolean {
  if (value.includes(REDACTED)) return true;
  if (value.length > 300) return false;
  if (KEYWORDS.has(value.toLowerCase()) || TEMPLATE.test(value) || FILLER.test(value) || REFERENCE.test(value))
    return true;
  const inside = /^(?:<(.+)>|\$?\{(.+)\}|\[(.+)\]|\$?\((.+)\)|[$%@]+([\w.:>-]+)[%@]?|__(\w+)__)$/
    .exec(value)
    ?.slice(1)
    .join("");
  if (inside && /^[\w .:|/>,!-]+$/.test(inside)) {
    if (
      hasCommonWord(inside) ||
      KEYWORDS.has(inside.toLowerCase()) ||
      /^[<{](?:[a-z _-]+|[A-Z _]+)[>}]$|\w \w/.test(value)
    )
      return true;
  }
  if (PATH.test(value) && !looksGenerated(value.slice(1))) {
    if (hasCommonWord(value) || /^[~.]*(?:\/[a-z.]{3,}[a-z\d._-]*){2,}$|\.(?:pem|key|txt|json)$/.test(value))
      return true;
  }
  return /^[A-Za-z_ *-]+$/.test(value) && INSTRUCTION.test(wordsOf(value));
}

/** Whether a value reads like a generated key, and not like a word, a path or a piece of code. */
export function looksGenerated(value: string): boolean {
  if (value.length < 12 || !/^[\w+=-][\w+/=.~-]*$/.test(value)) return false;
  // Names in code have few digits, and have them at the end of a word: `sha256Digest`, `config.oauth2Token`.
  const switches = value.slice(0, 200).match(/\d[A-Za-z]|[A-Za-z]\d/g)?.length ?? 0;
  return switches > 2 || (/\d{4}/.test(value) && /[A-Za-z]{3}/.test(value) && !/[./]/.test(value));
}

/** Long, generated and with no word in it. */
function looksRandom(value: string): boolean {
  if (value.length < 16 || !/^[\w+/=.~-]+$/.test(value) || hasCommonWord(value)) return false;
  return /[A-Za-z\d+/]{16}/.test(value) ? !isWords(value.replace(/\d+$/, "")) && /[A-Za-z]/.test(value) : false;
}

const MEMBERS = /^[&*!@$:+-]{0,2}(?:\.\.\.)?[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[#$]?[A-Za-z_][\w$]*)*/;

/** Whether a value without quotes is a call, a member, a subscript or the start of a literal. */
function isExpression(value: string): boolean {
  if (/^[[{(]/.test(value)) return value.length < 8 || (/^[[{(]+[.\]"']*[\w$]/.test(value) && hasCommonWord(value));
  if (/^\/(?:[\^[]|\(\?|\\[a-z]).*\/[gimsuy]*[;,]?$/.test(value)) return true;
  const members = MEMBERS.exec(value)?.[0];
  if (!members) return false;
  const rest = value.slice(members.length);
  const isPath = /\.|::|->/.test(members);
  if (!/^(?:[([<]|[!?]?\.?[([]|\|\||\?\?)/.test(rest) && !(isPath && /^[!?,;)\]}]*$/.test(rest))) return false;
  if (hasCommonWord(members)) return !looksRandom(members.replaceAll(".", ""));
  return (
    /^[a-z_]+(?:\.[a-z_]+)*(?:\(\)|\[\d\]|\(["'][\w .:/-]+["']\))$/.test(value) ||
    (isWords(members) && hasCommonWord(rest))
  );
}

/** Whether `value` is the name again, or the name of a field or a variable, as in `API_KEY: "x-api-key"`. */
function isLabel(value: string, name: string): boolean {
  if (value.length > 80 || !/^[A-Za-z_#$@.:/-][A-Za-z_ .:/-]*$/.test(value)) return false;
  const words = wordsOf(value).split(" ");
  const named = wordsOf(name).split(" ");
  if (words.join("") === named.join("")) return true;
  if (/^_?[A-Z]\w*Key$/.test(value) && words.join("").endsWith(named.join(""))) return true;
  if (words.length === 1) return /^[A-Z]/.test(value) && named.includes(words[0] as string);
  if (/^[A-Z_]+_(?:KEY|TOKEN|SECRET|PASSWORD)$/.test(value)) return true;
  return hasCommonWord(value) && words.every((word) => word === "x" || named.includes(word) || isCommonWord(word));
}

/** Several words in a row that belong to no trade and form no phrase. */
function isPassphrase(value: string): boolean {
  return (
    /^[a-z]{3,}(?:-[a-z]{3,}){2,}$/i.test(value) &&
    value.length > 18 &&
    !hasCommonWord(value) &&
    !isSentence(value.replaceAll("-", " ").toLowerCase())
  );
}

/** Words for certain: a random value is too rarely like this to be taken for it. */
function isPlainWords(value: string): boolean {
  if (/^[A-Za-z._ -]{1,7}$/.test(value)) return true;
  const words = value.replace(/[._-]?v?\d$/, "");
  return isWords(words) && (hasCommonWord(words) || (words.length > 15 && /[a-z]{3}[ ._-][a-z]{3}/i.test(words)));
}

const NUMBER_IN_CODE = /^(?:0x[\dA-Fa-f]{1,16}(?:U?L{1,2}|U)|0x[\dA-Fa-f]{1,8}|\(?\d+[UL]{0,3}<<\d+\)?)[,;]?$/;

/** A name of several words, perhaps called. People end a password in a number or a sign, and a name seldom. */
function isNameInCode(value: string): boolean {
  const name = /^[A-Za-z_]\w*(?=$|\*$|[([]\w*[)\]]?$)/.exec(value)?.[0];
  if (!name || /\d\d$/.test(name)) return false;
  return hasCommonWord(name)
    ? /[A-Za-z\d]_[A-Za-z]|[a-z\d][A-Z][a-z]+[A-Z]/.test(name) && !looksGenerated(name.replaceAll(/[A-Z]/g, "-"))
    : /[a-z]Key$/.test(name);
}

/** Whether a word among other words, or in code, is neither a word nor a name. */
function standsOut(value: string, place: ValuePlace): boolean {
  if (value.length < 6 || /^(?:v?\d+(?:[.,:/-]\d+)+|\d{1,7}[a-z]{0,3}|0x[\dA-Fa-f]{1,8})$/.test(value)) return false;
  if (/^[A-Za-z]+$/.test(value))
    return value.length >= 8 && !(value.length < 10 ? mayBeWords(value) : isWords(value)) && !hasCommonWord(value);
  if (place === "prose") {
    if (/^[^\w@#$%!]|[^\0-\x7f]|[([<]\W*$|\]\(|^[A-Z]{2,}-?\d+$|:\/\//.test(value) && !looksGenerated(value.slice(1)))
      return false;
    return (
      /\d|\w[!@#$%^&*+?]|^[!@#$%]\w+\W/.test(value) &&
      !isExpression(value) &&
      !/^[a-z]+(?:8|16|32|64|256|512)\b\D*$/i.test(value)
    );
  }
  if (!/^[\w+/-][\w+/=.~@#%!*^$-]*$/.test(value) || !/\d|[@#%!]/.test(value) || isExpression(value)) return false;
  if (looksGenerated(value)) return !hasCommonWord(value) || !/^[A-Za-z_][\w.]*$/.test(value) || /\d{4}/.test(value);
  return (
    /^[^.=$+/_*]+$/.test(value) &&
    (/[@#%!]|\d{3}$/.test(value) || !hasCommonWord(value)) &&
    !/(?:8|16|32|64|256)(?:[A-Z][a-z]+)*$/.test(value)
  );
}

/** Whether `value` is a secret, given its name. It is one unless it is plainly code, prose or a placeholder. */
export function isSecretValue(value: string, name: string, naming: Naming, place: ValuePlace): boolean {
  if (naming === "none" || value.length < (naming === "password" ? 3 : naming === "secret" ? 4 : 6)) return false;
  if (naming === "vague" || naming === "mention") {
    return looksRandom(value) && (place === "quoted" || !isExpression(value)) && !isPlaceholder(value);
  }
  if (isPlaceholder(value)) return false;
  if (place !== "quoted" && NUMBER_IN_CODE.test(value)) return false;
  if (place !== "quoted" && place !== "setting" && place !== "line" && isNameInCode(value)) return false;
  if (place === "prose" || place === "code")
    return standsOut(value, place) || (naming !== "likely" && isPassphrase(value));
  if (naming === "likely" && /^#[\dA-Fa-f]{6}$|\(\?:|\[\^?(?:0-9|a-z|A-Z|\\)/.test(value)) return false;
  if (/^-?[\d._]+$/.test(value)) return value.length >= (naming === "password" ? 4 : 8);
  if (naming === "likely" && ((isPlainWords(value) && !isPassphrase(value)) || /\s/.test(value))) return false;
  if (place === "setting") return !isExpression(value) && !isSentence(value);
  if (isLabel(value, name) || isSentence(value)) return false;
  if (place === "quoted") return /[A-Za-z\d]/.test(value) || value.length >= 8;
  return (
    !isExpression(value) &&
    !(place === "beside" && isPlainWords(value) && !isPassphrase(value) && !/\D\d\d$/.test(value))
  );
}

/** Whether a value that is called a secret cannot be an ordinary word or a folder's name, so that any text may lose it. */
export function isWorthHunting(value: string): boolean {
  if (value.length < (/\d/.test(value) ? 6 : 8) || /^\d{1,9}$/.test(value) || isPlaceholder(value)) return false;
  if (!mayBeWords(value.replace(/[._-]v?\d{1,4}$/, ""))) return true;
  const words = wordsOf(value).split(" ");
  if (words.length === 1) return value.length > 14 && !hasCommonWord(value);
  // A passphrase is words too, but more of them than a name has, or it says what it is.
  return words.length > 3 || (words.length === 3 && / |secret|token|key|pass/i.test(value));
}
