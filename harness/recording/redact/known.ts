import { REDACTED } from "../format.ts";
import { Cues } from "./cues.ts";
import type { Secret } from "./shapes.ts";

/** This much of a secret is looked for; the rest is compared. */
const HEAD = 12;

/** Secrets whose values are known, from the environment or from the fields that carried them. */
export class KnownSecrets {
  readonly #byHead = new Map<string, Set<string>>();
  #heads: Cues<string> | undefined;

  add(value: string): void {
    if (value.length < 2 || value.includes(REDACTED) || REDACTED.includes(value)) return;
    const spellings = [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ "": value }).toString().slice(1),
    ];
    for (const spelling of spellings) {
      const head = spelling.slice(0, HEAD);
      if (!this.#byHead.has(head)) this.#heads = undefined;
      this.#byHead.set(head, (this.#byHead.get(head) ?? new Set<string>()).add(spelling));
    }
  }

  /** Each whole secret in `text`, and most of one that was cut short. With `unfinished`, any start at its end. */
  find(text: string, unfinished: boolean): Secret[] {
    if (this.#byHead.size === 0) return [];
    this.#heads ??= new Cues([...this.#byHead.keys()].map((head) => [head, head]));
    const secrets: Secret[] = [];
    this.#heads.each(text, (head, start) => {
      for (const value of this.#byHead.get(head) ?? []) {
        let length = head.length;
        while (length < value.length && text[start + length] === value[length]) length++;
        const end = start + length;
        const isCut = end === text.length || /^(?:…|\.\.\.)/.test(text.slice(end, end + 3));
        if (length === value.length || (isCut && (unfinished || length * 2 > value.length)))
          secrets.push(secret(start, end));
      }
    });
    if (unfinished) secrets.push(...this.#begun(text));
    return secrets;
  }

  #begun(text: string): Secret[] {
    const heads = [...this.#byHead.keys()];
    for (let length = Math.min(HEAD - 1, text.length); length > 2; length--) {
      const end = text.slice(-length);
      if (heads.some((head) => head.startsWith(end))) return [secret(text.length - length, text.length)];
    }
    return [];
  }
}

function secret(start: number, end: number): Secret {
  return { kind: "known secret", start, end, context: { start, end } };
}
