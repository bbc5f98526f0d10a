import { REDACTED } from "../format.ts";
import { type Found, literally } from "../spans.ts";
import { Cues } from "./cues.ts";
import { isSecretName, looksGenerated } from "./names.ts";

/** A secret in text, and what sort it is. */
export interface Secret extends Found {
  kind: string;
}

interface Shape {
  kind: string;
  /** The fixed strings that give the secret away. */
  cues: string[];
  /** Tried at a cue. The group `secret` is the part to hide; without it, the whole match is. */
  whole: RegExp;
  /** Tried at a cue when the text may go on: a start of the secret that reaches the text's end. */
  begun?: RegExp;
  holds?(secret: string, name: string): boolean;
}

const sticky = (source: string): RegExp => new RegExp(source, "yd");
const raw = String.raw;
const WORD_START = raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|\[[\d;]{0,12}m|%[\dA-F]{2}))`;
const isNotWords = (text: string): boolean =>
  /\d/.test(text) || /[a-z].*[A-Z]|[A-Z]{16}/.test(text) || /(.)\1{7}/.test(text);
const isLiteral = (text: string): boolean =>
  !/^[$<{%*[(]|^(?:x+|\.+|pass(?:word)?|token|secret|key)$|^YOUR[_-]/i.test(text);

/** People choose passwords, so one need not look generated. It must only not be code, a path or a stand-in. */
function isPassword(text: string): boolean {
  if (!isLiteral(text) || /^[/~]|^@[a-z.-]+$|^[A-Za-z_][\w.]*[([]/.test(text)) return false;
  return /\d|[!@#%&*?]./.test(text) || (/-\w+-/.test(text) && !/pass|secret|your|example|change/i.test(text));
}

/** A key that starts with one of `prefixes`, which are separated by spaces. */
function token(prefixes: string, body: string, least: number, holds: Shape["holds"] = isNotWords): Shape {
  const starts = prefixes.split(" ");
  const start = `${WORD_START}(?:${starts.map(literally).join("|")})${body}`;
  return {
    kind: "token",
    cues: starts,
    whole: sticky(`${start}{${least},4096}`),
    begun: sticky(`${start}{1,${least}}$`),
    holds,
  };
}

const KEY_BODY = raw`(?:[A-Za-z\d+/=]{16,4096}|[A-Za-z\d+/=]{1,15}(?=$|[\r\n\\"-])|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,200})`;
const KEY_GAP = raw`(?:[\s"',+>|→:-]|\\{1,2}[nr]|\d{1,6}(?=[\t:|→]))`;
const KEY_NAME = raw`[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----`;
const NAME_ENDS = "KEY Key key TOKEN Token token SECRET Secret secret PASSWORD Password password PASSWD".split(" ");
const QUERY_ENDS = [...NAME_ENDS, "sig", "signature", "Signature", "Credential"].map((name) => `${name}=`);
const NAME = raw`(?<=(?<name>[\w-]{0,60}))(?<ending>[\w-]{3,40})`;
const PASSWORDS = "PASS _PWD assword asswd assphrase Pwd=".split(" ");
const PASSWORD_END = raw`(?:(?:PASS(?:WORD|WD|PHRASE)?|_PWD)(?:_\w{1,30})?|ass(?:word|wd|phrase)|Pwd)`;
// Code assigns expressions, so a bare value counts only in a variable's or a connection string's form.
const PASSWORD_START = raw`(?:\\?["']? ?[:=] ?\\?["']|(?<=[A-Z\d]|;\w{3,10})=|(?<=[A-Z]): |(?<=<\w{1,30})>)`;
const ASSIGNS = raw`\\?["']? ?[:=] ?\\?["']?`;
const QUERY_NAME = raw`(?<=[?&#](?:[\w-]{0,30}[_-]|api|access|auth)?)(?:${QUERY_ENDS.join("|")})`;
const QUERY_VALUE = raw`[^\s&#"'<>\\)\`]`;
const ADDRESS = raw`[\w.+%-]{1,64}@[A-Za-z\d-]{1,63}(?:\.[A-Za-z\d-]{1,63}){0,6}\.[A-Za-z]{2,24}`;

export const EMAIL_ADDRESS: RegExp = new RegExp(ADDRESS, "g");

const shapes = (): Shape[] => [
  token("sk-ant- sk-proj- sk-or- sk-svcacct- sk-admin-", raw`[\w-]`, 12, () => true),
  token("sk- xai- pplx- nvapi-", raw`[\w-]`, 20, (text) => looksGenerated(text) || /[A-Za-z\d]{20}/.test(text)),
  token("sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_", raw`[A-Za-z\d]`, 16, () => true),
  token("npm_ hf_ gsk_ shpat_ dop_v1_ lin_api_ ntn_ sbp_", raw`[A-Za-z\d]`, 30),
  token("github_pat_ glpat- GOCSPX- pypi-Ag AIza AGE-SECRET-KEY- dckr_pat_ ATATT3", raw`[\w-]`, 20, () => true),
  token("xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", raw`[A-Za-z\d-]`, 10),
  token("ya29. 1//0", raw`(?:[\w-]|\.(?=\w))`, 20),
  token("hvs. hvb.", raw`[\w-]`, 24, (text) => looksGenerated(text)),
  token("SG.", raw`(?:[\w-]|\.(?=\w))`, 50),
  token("AKIA ASIA", raw`[A-Z\d]`, 16),
  {
    kind: "token",
    cues: ["eyJ"],
    whole: sticky(raw`${WORD_START}eyJ[\w-]{8,1000}\.[\w-]{8,8192}(?:\.[\w-]{1,2048})?`),
    begun: sticky(raw`${WORD_START}eyJ[\w.-]{1,1010}$`),
  },
  {
    kind: "private key",
    cues: ["-----BEGIN "],
    whole: sticky(
      raw`-----BEGIN ${KEY_NAME}(?:${KEY_GAP}{1,40}(?<body>${KEY_BODY})){1,400}(?:${KEY_GAP}{0,40}-----END ${KEY_NAME})?`,
    ),
    begun: sticky(raw`-----BEGIN ${KEY_NAME}(?:(?!-----END)[^]){1,200}$`),
    holds: (text) => /[A-Za-z\d+/]{16}/.test(text),
  },
  {
    kind: "authorization header",
    cues: ["Bearer ", "Basic "],
    whole: sticky(raw`\w+ (?<secret>[\w~+/-](?:[\w~+/=-]|\.(?=\w)){7,8192})`),
    begun: sticky(raw`[Bb]earer (?<secret>[\w.~+/=-]{1,24})$`),
    holds: looksGenerated,
  },
  {
    kind: "authorization header",
    cues: ["uthorization"],
    whole: sticky(
      raw`uthorization${ASSIGNS}(?:[Bb]earer|Basic|[Tt]oken) (?<secret>[\w~+/-](?:[\w~+/=-]|\.(?=\w)){7,8192})`,
    ),
    holds: (text) => isLiteral(text) && !/^(?:[A-Z_]+|[a-z]+(?:[A-Z_-][a-z]+)?)$/.test(text),
  },
  {
    kind: "password in a URL",
    cues: ["://"],
    whole: sticky(raw`://[^\s/:@"'<>]{0,200}:(?<secret>[^\s/"<>]{1,500})@(?=[\w[])`),
    begun: sticky(raw`://[^\s/:@"'<>]{0,200}:(?!\d+$)(?<secret>[^\s/"<>]{1,500})$`),
    holds: isLiteral,
  },
  {
    kind: "token in a URL",
    cues: ["://"],
    whole: sticky(raw`://(?<secret>[\w.~-]{16,500})@(?=\w)`),
    holds: looksGenerated,
  },
  {
    kind: "token in a URL",
    cues: ["hooks.slack.com/", "api/webhooks/"],
    whole: sticky(raw`(?:hooks\.slack\.com/\w+|api/webhooks/\d+)/(?<secret>[\w/-]{20,200})`),
  },
  {
    kind: "token",
    cues: [":AA"],
    whole: sticky(raw`(?<=\d{8}):(?<secret>AA[\w-]{30,40})`),
  },
  {
    kind: "password in a command",
    cues: ["curl "],
    whole: sticky(raw`curl [^\n]{0,300}?(?<= )(?:-u|--user) ?["']?[^\s:"']{1,100}:(?<secret>[^\s"']{4,200})`),
    holds: isLiteral,
  },
  {
    kind: "cookie",
    cues: ["ookie: "],
    whole: sticky(raw`ookie: (?<secret>[\w.-]{1,100}=[^\r\n"'\\]{12,1000})`),
    holds: (text) => text.split(/[=; %]/).some(looksGenerated),
  },
  {
    kind: "credential in a URL",
    cues: QUERY_ENDS,
    whole: sticky(`${QUERY_NAME}(?<secret>${QUERY_VALUE}{6,4096})`),
    begun: sticky(`${QUERY_NAME}(?<secret>${QUERY_VALUE}{1,6})$`),
    holds: (text) => isLiteral(text) && (text.length >= 12 || /\d/.test(text)),
  },
  {
    kind: "assigned secret",
    cues: [...NAME_ENDS, "_PASS"],
    whole: sticky(raw`${NAME}${ASSIGNS}(?<secret>[\w+/=~-](?:[\w+/=~-]|\.(?=\w)){11,4096})(?![\w(])`),
    begun: sticky(raw`${NAME}${ASSIGNS}(?<secret>[\w+/=.~-]{1,40})$`),
    // `ed25519.Ed25519PrivateKey` is code.
    holds: (text, name) => isSecretName(name) && looksGenerated(text) && !/[a-z\d](?:Key|Token)(?:$|\.)/.test(text),
  },
  {
    kind: "assigned secret",
    cues: PASSWORDS,
    whole: sticky(
      raw`(?<=(?<name>[\w-]{0,60}))(?<ending>${PASSWORD_END})${PASSWORD_START}(?<secret>[^\s"'\`;\\<]{8,200})(?! \w+\\?["'])`,
    ),
    holds: (text, name) => name !== "PASS" && (name === "Pwd" || isSecretName(name)) && isPassword(text),
  },
  {
    kind: "account e-mail address",
    cues: ["gged in as", "gned in as", "Authenticated as", "Account:"],
    whole: sticky(raw`(?:Account:|[A-Za-z ]+ as:?)[ *\`]{1,6}(?<secret>${ADDRESS})`),
  },
];

/** Made on first use, because a replay that goes well has nothing to redact. */
let cues: Cues<Shape> | undefined;

/** The secrets that can be known by their shape. With `unfinished`, also one that has begun at the text's end. */
export function findShapes(text: string, unfinished: boolean): Secret[] {
  const secrets: Secret[] = [];
  cues ??= new Cues(shapes().flatMap((shape) => shape.cues.map((cue): [string, Shape] => [cue, shape])));
  cues.each(text, (shape, at) => {
    const last = secrets.at(-1);
    if (last && at >= last.start && at < last.end) return;
    const secret =
      match(shape, shape.whole, text, at) ?? (unfinished ? match(shape, shape.begun, text, at) : undefined);
    if (secret) secrets.push(secret);
  });
  return secrets;
}

function match(shape: Shape, pattern: RegExp | undefined, text: string, at: number): Secret | undefined {
  if (!pattern) return undefined;
  pattern.lastIndex = at;
  const found = pattern.exec(text);
  if (!found) return undefined;
  const [start, end] = found.indices?.groups?.secret ?? [at, pattern.lastIndex];
  const secret = text.slice(start, end);
  const { name = "", ending = "" } = found.groups ?? {};
  if (secret.includes(REDACTED)) return undefined;
  if (pattern === shape.whole && shape.holds?.(secret, name + ending) === false) return undefined;
  // A name or a `?` before the cue is part of what gave the secret away.
  const before = start > at ? (/[?&#;<]?[\w-]*$/.exec(text.slice(Math.max(0, at - 60), at))?.[0].length ?? 0) : 0;
  return {
    kind: shape.kind,
    start,
    end,
    context: { start: at - before, end: Math.min(text.length, pattern.lastIndex + (text[end] === "@" ? 1 : 0)) },
  };
}
