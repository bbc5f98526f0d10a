import type { Redactor } from "../redact/redactor.ts";
import { clip } from "../report/clip.ts";

// A check cannot know yet what is secret, and half a secret is no longer found. So a message carries its values whole,
// between two marks that JSON never holds, until `worded` has redacted and cut them.
const MARK = "\uffff";
const QUOTED = new RegExp(`${MARK}([^${MARK}]*)${MARK}`);
const WIDTH = 240;

/** A value of the program's, for the message of a `Verdict`. */
export function quote(value: unknown): string {
  return value === undefined ? "nothing" : MARK + JSON.stringify(value).replaceAll(MARK, "\\uffff") + MARK;
}

/** The message of a `Verdict` as it may be shown: without secrets, and with each quoted value cut short. */
export function worded(message: string, redactor: Redactor): string {
  return message
    .split(QUOTED)
    .map((part, index) => (index % 2 === 0 ? redactor.text(part) : clip(redactedValue(part, redactor), WIDTH)))
    .join("");
}

function redactedValue(json: string, redactor: Redactor): string {
  try {
    return JSON.stringify(redactor.json(JSON.parse(json)));
  } catch {
    // The program's own text held the mark.
    return redactor.text(json);
  }
}
