import { literally } from "../wire/spans.ts";
import { REDACTED } from "./mark.ts";
import type { Reader } from "./reader.ts";
import { isPlaceholder, looksGenerated } from "./values.ts";
import { isWords } from "./words.ts";

/** A secret that can be known by how it looks. */
export interface SecretShape {
  kind: string;
  /** The fixed strings that give the secret away. */
  triggers: string[];
  /** Tried at a trigger. The group `secret` is the part to hide; without it, the whole match is. */
  whole: RegExp;
  /** Tried at a trigger when the text may go on: a start of the secret that reaches the text's end. */
  begun?: RegExp;
  holds?(secret: string): boolean;
}

const sticky = (source: string): RegExp => new RegExp(source, "yd");
const raw = String.raw;
const WORD_START = raw`(?:(?<![A-Za-z\d])|(?<=\[[\d;]{0,12}[mK]|%[\dA-F]{2}))`;
const isNotWords = (text: string): boolean =>
  /\d/.test(text) || /[a-z].*[A-Z]|[A-Z]{16}/.test(text) || /(.)\1{7}/.test(text);
const isLiteral = (text: string): boolean =>
  !isPlaceholder(text) && !/^(?:pass(?:word)?|token|secret|key)$/i.test(text);

/** A key that starts with one of `prefixes`, which are separated by spaces. */
function token(prefixes: string, body: string, least: number, holds: SecretShape["holds"] = isNotWords): SecretShape {
  const starts = prefixes.split(" ");
  const start = `${WORD_START}(?:${starts.map(literally).join("|")})${body}`;
  return {
    kind: "token",
    triggers: starts,
    whole: sticky(`${start}{${least},4096}`),
    begun: sticky(`${start}{1,${least}}$`),
    holds,
  };
}

const KEY_BODY = raw`(?:[A-Za-z\d+/=]{16,4096}|[A-Za-z\d+/=]{1,15}(?=$|[\r\n\\"-])|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,200})`;
const KEY_GAP = raw`(?:[\s"',+>|→:-]|\\{1,2}[nr]|\d{1,6}(?=[\t:|→]))`;
const KEY_NAME = raw`[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----`;
const ADDRESS = raw`[\w.+%-]{1,64}@[A-Za-z\d-]{1,63}(?:\.[A-Za-z\d-]{1,63}){0,6}\.[A-Za-z]{2,24}`;

export const EMAIL_ADDRESS: RegExp = new RegExp(ADDRESS, "g");

export const shapes = (): SecretShape[] => [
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
    triggers: ["eyJ"],
    whole: sticky(raw`${WORD_START}eyJ[\w-]{8,1000}\.[\w-]{8,8192}(?:\.[\w-]{1,2048})?`),
    begun: sticky(raw`${WORD_START}eyJ[\w.-]{1,1010}$`),
  },
  {
    kind: "private key",
    triggers: ["-----BEGIN "],
    whole: sticky(
      raw`-----BEGIN ${KEY_NAME}(?:${KEY_GAP}{1,40}(?<body>${KEY_BODY})){1,400}(?:${KEY_GAP}{0,40}-----END ${KEY_NAME})?`,
    ),
    begun: sticky(raw`-----BEGIN ${KEY_NAME}(?:(?!-----END)[^]){1,200}$`),
    holds: (text) => /[A-Za-z\d+/]{16}/.test(text),
  },
  {
    kind: "authorization header",
    triggers: ["Bearer ", "Basic "],
    whole: sticky(raw`\w+ (?<secret>[\w~+/-](?:[\w~+/=-]|\.(?=\w)){7,8192})`),
    begun: sticky(raw`[Bb]earer (?<secret>[\w.~+/=-]{1,24})$`),
    holds: looksGenerated,
  },
  {
    kind: "password in a URL",
    triggers: ["://"],
    whole: sticky(raw`://[^\s/:@"'<>]{0,200}:(?<secret>[^\s/"<>]{1,500}|(?!\d*/)[A-Za-z\d+/=]{12,200})@(?=[\w[])`),
    begun: sticky(raw`://[^\s/:@"'<>]{0,200}:(?!\d+$)(?<secret>[^\s/"<>]{1,500})$`),
    holds: isLiteral,
  },
  {
    kind: "token in a URL",
    triggers: ["://"],
    whole: sticky(raw`://(?<secret>[\w.~-]{16,500})@(?=\w)`),
    holds: looksGenerated,
  },
  {
    kind: "token in a URL",
    triggers: ["hooks.slack.com/", "api/webhooks/"],
    whole: sticky(raw`(?:hooks\.slack\.com/\w+|api/webhooks/\d+)/(?<secret>[\w/-]{20,200})`),
  },
  {
    kind: "token",
    triggers: [":AA"],
    whole: sticky(raw`(?<=\d{8}):(?<secret>AA[\w-]{30,40})`),
  },
  {
    kind: "credential in a URL",
    triggers: ["key=", "sig=", "signature=", "Signature=", "Credential="],
    whole: sticky(raw`(?<=[?&#](?:[\w-]{0,30}[_-])?)\w+=(?<secret>[^\s&#"'<>\\)\`]{6,4096})`),
    holds: (text) => isLiteral(text) && (text.length >= 12 || /\d/.test(text)) && !isWords(text),
  },
  {
    kind: "account e-mail address",
    triggers: ["gged in as", "gned in as", "Authenticated as", "Account:"],
    whole: sticky(raw`(?:Account:|[A-Za-z ]+ as:?)[ *\`]{1,6}(?<secret>${ADDRESS})`),
  },
];

/** Reads the secret of this shape that the trigger at `at` belongs to, if there is one. */
export function readShape(reader: Reader, shape: SecretShape, at: number): void {
  if (at < (reader.reached.get(shape) ?? 0)) return;
  if (!read(reader, shape, shape.whole, at) && reader.unfinished && shape.begun) read(reader, shape, shape.begun, at);
}

function read(reader: Reader, shape: SecretShape, pattern: RegExp, at: number): boolean {
  const found = reader.match(pattern, at);
  if (!found) return false;
  const after = pattern.lastIndex;
  const [start, end] = found.indices?.groups?.secret ?? [at, after];
  const secret = reader.text.slice(start, end);
  // A trigger further on in what was read would only give a part of the same.
  reader.reached.set(shape, after);
  if (secret.includes(REDACTED) || (pattern === shape.whole && shape.holds?.(secret) === false)) return false;
  // A name or a `?` before the trigger is part of what gave the secret away.
  const before = start > at ? (/[?&#;<]?[\w-]*$/.exec(reader.before(at).slice(-60))?.[0].length ?? 0) : 0;
  reader.take(shape.kind, { start, end }, at - before, after + (reader.text[end] === "@" ? 1 : 0));
  return true;
}
