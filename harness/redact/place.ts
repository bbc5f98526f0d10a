import type { Name } from "./names.ts";
import { LINE_NUMBER, type Reader, type Value } from "./reader.ts";
import { FIRST_ON_LINE, isFlag, type NameLink } from "./separators.ts";
import type { ValuePlace } from "./values.ts";
import { hasCommonWord, isWords, KEYWORDS } from "./words.ts";

const ENDS_LINE = /[ \t]*(?:\r?\n|\r|$|\\\r?\n|["'][,}\]]|[|│┃]|&&)|[ \t]+(?:#|;|\/\/)|\t| {2}/y;
const DECLARES =
  /(?:\b(?:const|let|var|val|final|readonly|private|public|static|return|if|case|type|this|self)[ .]|[\w)\]]\?\.|->|[$@#])[\w.]*$/;

/** Whether `value`, which `link` joins to `name` at `at`, stands in code, in a setting or in prose. */
export function placeOf(reader: Reader, name: Name, link: NameLink, at: number, value: Value): ValuePlace {
  const { text } = reader;
  const { before } = name;
  const separator = text.slice(name.end, at);
  const isFirst = FIRST_ON_LINE.test(before);
  const endsLine = reader.skip(ENDS_LINE, value.after) >= 0;
  if (value.isQuoted) {
    // Prose quotes words and names too, and the branches of a condition are no name and value.
    if (link === "says" || link === "beside") {
      const isCommand = isFlag(name) || /^[A-Z_]+$/.test(name.text) || (isFirst && /^\s*$/.test(before));
      return isCommand ||
        (name.naming === "password" && !/^pass$/i.test(name.text) && (text[at] !== "`" || link === "says"))
        ? "quoted"
        : "prose";
    }
    return /(?:\? |\bcase )["'\w.]*$/.test(before) ? "code" : "quoted";
  }
  if (link === "says") return "prose";
  if (/<(?:value|string)>$/.test(separator)) return "quoted";
  if (link === "beside") {
    if (isFlag(name))
      return /^-{1,2}[A-Za-z][a-z-]*$|^[A-Z_]{1,7}$/.test(value.text) || separator.length > 1
        ? flagPlace(separator, value)
        : "beside";
    if (
      /\b(?:ENV|setenv|setx|set(?: -\w+)*|login \S+) +[\w./:@-]*$/.test(before) &&
      (endsLine || / --/.test(text.slice(value.after, value.after + 3)) || /login/.test(before))
    )
      return "line";
    const isRow = /[|│┃]/.test(separator) || (isFirst && !/[a-z] $|[#*/]\s*$/i.test(before));
    return isRow && endsLine && !/[,;.:]$/.test(value.text) ? "beside" : "prose";
  }
  const isTight = /^=$|[Vv]alue=$|^:[-=]$/.test(separator);
  if (isTight && (isFlag(name) || /(?:\$env:|\$\{|\w[?&]|\/[?&:]|=[^;(){}]*; ?(?:\w+ )?)$/i.test(before))) {
    return /[{(]|\b(?:var|let|const|this)\b/.test(before.replace(/\$\{$|\(["']/, "")) && /;$/.test(before)
      ? "code"
      : "setting";
  }
  if (DECLARES.test(before) && !/^#[\w.]*$/.test(before)) return "code";
  const isListed =
    /[({[,;|&!?<][ \t]*["']?[\w.]*$/.test(before) && !/["']$/.test(before.slice(-1) === separator[0] ? "" : before);
  if (isTight && /^[A-Z\d_]+$/.test(name.text) && !isListed) return "setting";
  const isCode = isListed || (!isFirst && /\.$/.test(before));
  if (isCode && !(isFirst && endsLine)) return "code";
  if (!isTight && /^[A-Za-z_$.]+\d*(?:\(.*\)|[}>)\]]+)[,;]$/.test(value.text) && /\s$/.test(before)) return "code";
  const previous = text.slice(Math.max(0, name.start - before.length - 4), name.start - before.length);
  const followsCode = /(?:[,{(;]|\):|\*\/)\r?\n$/.test(previous);
  const isIndentedAssignment = /=/.test(separator) && /^(?:\t| {2})/.test(before.replace(LINE_NUMBER, ""));
  if (
    isIndentedAssignment &&
    /^[a-z_]+[A-Za-z_]*(?:\.[A-Za-z_]+$|(?:\([\w.,:]*\)|\[[\w.:-]*\])+[,;]?$)/.test(value.text)
  )
    return "code";
  const stem = /^([\w$.]+)(?:\[\])?[)\]}]*(?:[,;)]|\):)$/.exec(value.text)?.[1];
  if (
    stem &&
    (!isTight || /^\s+$/.test(before)) &&
    (followsCode || !isFirst || isIndentedAssignment || isIdentifier(stem))
  )
    return "code";
  if (isTight) return /^\s+$/.test(before) && isVariable(value.text) ? "code" : "setting";
  if (!endsLine && text[value.after]?.match(/\s/)) return "prose";
  if (!isFirst && !/["'`]$|[:>\]] $/.test(before) && !/alue/.test(separator)) return "beside";
  return (followsCode || isIndentedAssignment) && isVariable(value.text) ? "code" : "line";
}

/** After a flag comes the next flag, or in a program's help the name of the value and what it is for. */
function flagPlace(separator: string, { text }: Value): ValuePlace {
  if (separator.includes("\n")) return "beside";
  return separator.length > 1 || text.length < 8 || text.startsWith("--") || (hasCommonWord(text) && !/\d/.test(text))
    ? "prose"
    : "beside";
}

function isIdentifier(text: string): boolean {
  return (
    (text.length < 6 && /^\w+$/.test(text)) ||
    hasCommonWord(text) ||
    KEYWORDS.has(text) ||
    (text.length > 11 && isWords(text))
  );
}

function isVariable(text: string): boolean {
  return /^[A-Za-z_$][\w$.]*$/.test(text) && (text.length < 8 || hasCommonWord(text));
}
