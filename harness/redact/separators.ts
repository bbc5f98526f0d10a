import type { Name } from "./names.ts";
import { GUTTER } from "./reader.ts";

/** How a name is joined to its value, which says what the value may be. */
export type NameLink =
  | "assigns"
  /** A call's argument or a default: only a literal counts. */
  | "passes"
  | "encloses"
  | "beside"
  | "says";

interface Separator {
  link: NameLink;
  /** Tried after the name and its closing quote. */
  pattern: RegExp;
  fits?(name: Name): boolean;
}

const raw = String.raw;
export const sticky = (source: string, flags = ""): RegExp => new RegExp(source, `y${flags}`);
const S = raw`[ \t]{0,80}`;
const TYPE = raw`(?:\??: ?[&?]?(?:'static )?[A-Za-z][\w.<>[\]?|, ]{0,40}?| (?:As )?(?:[Ss]tring|\[\]byte|N?VARCHAR2?\(\d+\)|text)|\[\w{0,20}\]| \{ get;[\w; ]{0,20}\})`;
const VALUE_LABEL = raw`(?:\b(?:[A-Za-z]{0,12}Value|value|default|SecretString|body|content)["']?${S}(?:=>|[:=])${S}|<(?:value|string)>|\s--?(?:[Vv]alue|body|b|secret-string|data)[ =])`;
const NAME_LABEL =
  /(?:(?:name|key|id|type(?==))["']?\s*(?:=>|[:=> ])|\b(?:variable|output|set|param))\s*["']?[\w./:-]*$/i;
const isQuotedArgument = ({ before, text }: Name): boolean =>
  /(?:\(|, ?)(?:["'][#\w.:-]*|:)$/.test(before) &&
  (/\(\W{0,2}[\w.:-]*$/.test(before) || (/\w\([^[\]()]*$/.test(before) && /[A-Z_.]/.test(text)));
export const isFlag = ({ before, text }: Name): boolean =>
  /(?:^|[\s"'`[(=])--?(?:[\w-]+\.)*$/.test(before + (/^-+/.exec(text)?.[0] ?? ""));
export const FIRST_ON_LINE: RegExp = new RegExp(
  raw`^${GUTTER}[\s#;/*•-]*(?:(?:export|set|setenv|ENV|ARG|env|declare -x) +)?["'\`*]*(?:[\w./:@-]*[.:])?(?:[A-Za-z]+ ){0,2}$`,
);

export const SEPARATORS: Separator[] = [
  // The name is itself a value, and a field beside it holds the secret.
  {
    link: "assigns",
    pattern: sticky(
      raw`(?<=(?:[Nn]ame|[Kk]ey|NAME|KEY|[Ii]d|type|variable|output|set|param)\W{1,8}[\w./:-]{1,120}\W{0,3})(?:(?!\b(?:[Nn]ame|[Kk]ey)["']?${S}[:=]|<(?:key|name)>|\n\s*- |\n\n|valueFrom)[^}]){0,160}?(?<!/)${VALUE_LABEL}`,
    ),
    fits: ({ before }) => NAME_LABEL.test(before),
  },
  { link: "assigns", pattern: sticky(raw`${S}[:=]\s{0,80}\{?\s{0,80}["']?(?:value|default)["']?${S}[:=]${S}`) },
  {
    link: "encloses",
    pattern: sticky(raw`(?: [\w:-]{1,40}="[^"<>]{0,100}"){0,6}>\s{0,80}(?:<!\[CDATA\[)?`),
    fits: ({ before }) => /<(?:[\w.:-]*|\w[^<>]*(?:name|key)=["'][\w.-]*)$/.test(before),
  },
  { link: "passes", pattern: sticky(raw`${TYPE}${S}:?=(?![=>])\s{0,80}`) },
  { link: "passes", pattern: sticky(raw`\)?${S}(?:\|\|=?|\?\?=?|\?:|or |\.unwrap_or\(|\.orElse\()\s{0,80}`) },
  { link: "passes", pattern: sticky(raw`${S}(?:[!=]==?|\.equals\()${S}`), fits: ({ naming }) => naming !== "likely" },
  { link: "assigns", pattern: sticky(":[-=]?"), fits: ({ before }) => /\$\{[\w.]*$/.test(before) },
  {
    link: "assigns",
    pattern: sticky(
      raw`(?: \([\w ,.-]{1,40}\)|(?: (?:is|was) \w{1,20})? (?:for|of)(?: [\w@.'"\`/-]{1,60}){1,4}(?=: ))?(?:\.{3,40})?${S}(?:::(?= )|=>(?<![A-Z]=>(?=[^\s"']))|:=|\?=|<-|->(?= )|→|:(?!:|//)|=(?![=~] )|：|%3[Dd])(?:\*\*(?= ))?${S}`,
    ),
  },
  {
    link: "passes",
    pattern: sticky(raw`\(\s{0,80}`),
    fits: ({ text, naming }) =>
      /^(?:set|with|use)/i.test(text) ||
      (naming !== "likely" && /^(?:api|access|auth|client|secret|pass|bearer)/i.test(text)),
  },
  {
    link: "passes",
    pattern: sticky(raw`${S},\s{0,80}(?:default ?[=:] ?)?`),
    fits: (name) => isQuotedArgument(name) || isFlag(name),
  },
  { link: "passes", pattern: sticky(raw`\)\.(?:fill|type|send_keys|sendKeys)\(`) },
  { link: "beside", pattern: sticky(raw`\r?\n[ \t]{0,40}- `), fits: isFlag },
  {
    link: "beside",
    pattern: sticky(raw`${S}(?:[│┃]|(?<= )\||\|(?= )|(?<=^\|\w+)\|)${S}|[,;](?=[^\s,;]+\r?(?:\n|$))`, "m"),
    fits: ({ before }) => /^[\s"]*$|[|│┃][\s`*]*(?:\w+ ){0,2}$/.test(before),
  },
  {
    link: "says",
    pattern: sticky(
      raw`(?: (?:for|of|on|to|in)(?: [\w@.'\`-]{1,40}){1,4}?)?(?: (?:is|was|are|to|be|as|has been|will|now|still|set|reset|changed|currently)){1,4}(?::\s{1,4}| )`,
    ),
  },
  { link: "beside", pattern: sticky(raw`[ \t]{1,80}(?:[-–—] )?`) },
];
