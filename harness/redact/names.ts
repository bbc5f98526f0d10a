import { byKey, wordsOf } from "../wire/rewrite.ts";
import type { Span } from "../wire/spans.ts";

/** How strongly a name says that its value is a secret. */
export type Naming =
  /** People choose these, so any word may be one. */
  | "password"
  | "secret"
  /** Also a name in parsers and for storage keys: plain words under it stay. */
  | "likely"
  /** It speaks of a secret and of something else, as `tokenStart` does: only a generated value goes. */
  | "mention"
  /** `key`, `auth`, `salt`: only a long, random value goes. */
  | "vague"
  | "none";

/** A secret's name in a text. */
export interface Name extends Span {
  text: string;
  naming: Naming;
  /** What stands before it on its line. */
  before: string;
}

/** Every name that is not "none" holds one of these. */
export const NAME_TRIGGERS: string[] = [
  "pass",
  "pwd",
  "token",
  "secret",
  "key",
  "cred",
  "auth",
  "cookie",
  "jwt",
  "bearer",
]
  .concat("dsn", "psk", "salt", "signature")
  .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])
  .concat("_PAT", "_pat", "_PW", "_pw", "sig=", " pw", "tpw", "dpw", "bpw", "PIN");

const PASSWORD =
  /(?:pass ?(?:word|wort|wd|phrase|code)|\b(?:db|ssh|smtp|user|admin|root|store|key|require|bind|pg)pass|\w (?:pwd|pw)|\b(?:masterauth|(?:root|bind|db)pw)|^(?:(?:card|sim|hsm|user|admin) )?pin|^pw)s?$/;
const KEY_KINDS =
  "api|access|account|private|priv|auth|licen[cs]e|signing|encryption|master|service|session|subscription|client|app|application|secret|shared|preshared|consumer|admin|deploy|hmac|jwt|aes|role|ssh|webhook|functions|unseal|recovery";
const SECRET = new RegExp(
  String.raw`(?:secret|(?:access|refresh|auth|api|bearer|session|bot|id|private|secret|security) ?token|\b(?:${KEY_KINDS}) ?key(?: data)?|apikey|\bauthorization|\bpsk)s?$`,
);
const LIKELY = /(?:token|credentials?|\b(?:creds|cookie|bearer|jwt|pat|pass|pwd|dsn)|^auth)$/;
const MENTION =
  /(?:token|secret|password|passwd|passphrase|credential|api ?key)s?\b|\b(?:authorization|cookie|bearer|jwt)\b/;
const VAGUE = /(?:keys?|\b(?:auth|salt|sig))$|\b(?:amz|goog) signature$/;
/** Endings that say which of several secrets it is, or how it is written. */
const VARIANT =
  /(?: ?\d+| (?:value|val|string|str|base|b64|base64|hex|raw|plain|plaintext|text|hash|pem|json|prod|production|dev|staging|test|live|old|new|confirm|confirmation|primary|secondary|v))+$/;
// These describe a secret, count a model's tokens or continue a list.
const HARMLESS =
  /\b(?:source|names?|path|file|dir|env|var|type|kind|url|uri|endpoint|id|arn|ref|method|mode|count|length|len|pos|offset|index|size|limit|usage|budget|status|required|enabled|at|through|header|field|label|prefix|stage|policy|provider|manager|backend|helper|store|region|ttl|timeout|expiry|expires|expiration|lifetime|seconds|minutes|days|in|algorithm|issuer|audience|regex|pattern|format|version|stdin|command|cmd|message|error|prompt|placeholder|hint)$|\b(?:progress|page|next|continuation|cancellation|cancel|stop|max|sync|bos|eos|pad|unk) token$|^(?:is|has|no|show|hide|allow|ask|needs?|requires?|forgot|skip|enable|disable) |\b(?:public|pub|publishable|sort|primary|foreign|partition|cache|idempotency|host|site|object|s3|storage|translation) keys?$/;

export const namingOf: (name: string) => Naming = byKey((name): Naming => {
  const whole = wordsOf(name);
  if (/\bsecret id$/.test(whole)) return "mention";
  if (HARMLESS.test(whole.replace(/ \d+$/, "")) || /^(?:OLD_?)?PWD$|^PASS$/.test(name)) return "none";
  const words = whole.replace(VARIANT, "");
  const isVariable = /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name);
  if (PASSWORD.test(words) || name === "Pwd" || (/\w pass$/.test(words) && /[_-]/.test(name))) return "password";
  if (SECRET.test(words)) return "secret";
  if (/\btokens$/.test(words)) return "vague";
  if (/^Pass$|[a-z]Pass$/.test(name))
    return /^(?:db|user|admin|smtp|mail|auth|root)/i.test(name) ? "password" : "vague";
  // In code this is short for a pattern.
  if (name.endsWith("_pat")) return "vague";
  if (LIKELY.test(words)) return isVariable && /token$/.test(words) ? "secret" : "likely";
  if (name === "SALT") return "likely";
  if (isVariable && (/ (?:key|auth|salt)$/.test(words) || MENTION.test(words))) return "likely";
  return MENTION.test(words) ? "mention" : VAGUE.test(words) ? "vague" : "none";
});

/** Whether a field, header, flag or variable of this name holds a secret. */
export function isSecretName(name: string): boolean {
  const naming = namingOf(name);
  return naming !== "none" && naming !== "vague";
}
