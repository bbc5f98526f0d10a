import { byKey, wordsOf } from "../rewrite.ts";

const SECRET_WORDS =
  /(?:token|secret|password|passwd|passphrase|credential|api ?key)s?\b|\b(?:authorization|cookie|bearer|jwt|pat|pass|dsn)\b|\b(?:access|account|private|auth|license|signing|encryption|master|service|session|subscription|client|app) key\b/;
// These describe a secret, count a model's tokens or continue a list.
const HARMLESS =
  /\b(?:source|name|path|file|dir|env|var|type|kind|url|uri|endpoint|id|method|mode|count|length|limit|usage|budget|status|required|enabled|tokens|at|through)$|\b(?:progress|page|next|continuation|cancellation|stop|max) token$/;

/** Whether a field, header, flag or variable of this name holds a secret. */
export const isSecretName: (name: string) => boolean = byKey((name) => {
  const words = wordsOf(name);
  const isVariable = /^[A-Z\d_]+_(?:KEY|PWD|AUTH)$/.test(name) && !/PUBLIC|SORT|PRIMARY|CACHE/.test(name);
  return isVariable || (SECRET_WORDS.test(words) && !HARMLESS.test(words));
});

/** Whether a value reads like a generated key, and not like a word, a path or a piece of code. */
export function looksGenerated(value: string): boolean {
  if (value.length < 12 || !/^[\w+=-][\w+/=.~-]*$/.test(value)) return false;
  // Names in code have few digits, and have them at the end of a word: `sha256Digest`, `config.oauth2Token`.
  const switches = value.match(/\d[A-Za-z]|[A-Za-z]\d/g)?.length ?? 0;
  return switches > 2 || (/\d{4}/.test(value) && /[A-Za-z]{3}/.test(value) && !/[./]/.test(value));
}

/** Whether a value that is called a secret is distinct enough to be looked for in other text. */
export function isWorthHunting(value: string): boolean {
  if (/^(?:[/~$]|[A-Za-z]:\\)[\w./\\ {}-]*$/.test(value) && !looksGenerated(value.replace("/", ""))) return false;
  if (/^(?:undefined|disabled|required|optional|\d{1,9})$/i.test(value)) return false;
  return value.length >= 8 || (value.length >= 6 && /\d/.test(value));
}

/** The values of the variables in `environment` that look like secrets. */
export function secretsIn(environment: Record<string, string | undefined>): string[] {
  return Object.entries(environment).flatMap(([name, value = ""]) => {
    const secret = isSecretName(name) ? value.trim() : /^\w+:\/\/[^/:@]*:([^/]+)@/.exec(value)?.[1];
    return secret && isWorthHunting(secret) ? [secret] : [];
  });
}
