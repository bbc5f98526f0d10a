import { Redactor } from "../recording/redact/redactor.ts";
import { clip, clipBoth } from "../report/clip.ts";
import { printable } from "../report/printable.ts";
import { entryOf } from "../wire/entry.ts";
import { parseExact, stringifyExact } from "../wire/exact-json.ts";
import { asString, type Json, valueAt } from "../wire/json.ts";
import { kindOf, type Message, type Side } from "../wire/message.ts";
import type { Cue } from "./cue.ts";
import type { Difference } from "./match.ts";

/** How far a script was followed. */
export interface Verdict {
  /** `consumed`: all of it was played. `pending`: part is left. `mismatch`: the peer did something else. */
  status: "consumed" | "pending" | "mismatch";
  /** The line of the step that is left or that differs; for a message past the end, the last line. */
  line: number | null;
  /** That step's message. */
  expected: Json;
  /** The wrong message, or the text of a line that is none. */
  received: Json;
  /** The same, for a person. */
  message: string;
}

/** Whose doing is judged, and against which file. */
export interface Subject {
  peer: Side;
  file: string;
}

const WIDTH = 100;
const ADVICE = "If the change is intended, record again or edit that step.";

export function consumed({ file }: Subject): Verdict {
  return { status: "consumed", line: null, expected: null, received: null, message: `${printable(file)} is consumed.` };
}

/** For a script that is faulty, or that was refused. */
export function unplayable(message: string): Verdict {
  return { status: "pending", line: null, expected: null, received: null, message };
}

/** `why` says what ended the wait, if it has ended. */
export function pending({ peer, file }: Subject, cue: Cue, why = "the script is not finished"): Verdict {
  const left = cue.awaited
    ? `The ${peer} has yet to send ${nameOf(cue)}.`
    : `The ${peer} has yet to get ${nameOf(cue)}.`;
  const expected = expectedOf(cue);
  const lines = [
    `${printable(file)}:${cue.line}: ${why}. ${left}`,
    ...(cue.awaited ? [row("expected", expected)] : []),
  ];
  return { status: "pending", line: cue.line, expected, received: null, message: [...lines, ADVICE].join("\n") };
}

/** `cue` is the step that was due or came nearest, if any was left. `found` is how the message differs from it. */
export function mismatch(
  { peer, file }: Subject,
  cue: Cue | undefined,
  line: number,
  live: Message | string,
  differences: Difference[],
): Verdict {
  const { received, found } = withoutSecrets(peer, live, differences);
  const expected = cue ? expectedOf(cue) : null;
  const sent = `the ${peer} sent ${liveName(received)}`;
  const whole = [...(cue ? [row("expected", expected)] : []), row("received", received)];
  const summary = !cue
    ? `${sent} after the script's last step`
    : found.length > 0
      ? `${sent} that differs from this step`
      : `${sent} where the script has ${nameOf(cue)}`;
  const lines = [`${printable(file)}:${line}: ${summary}.`, ...(found.length > 0 ? found.flatMap(rowsOf) : whole)];
  return { status: "mismatch", line, expected, received, message: [...lines, ADVICE].join("\n") };
}

/** A verdict ends up in files and in the logs of CI. */
function withoutSecrets(
  from: Side,
  live: Message | string,
  differences: Difference[],
): { received: Message | string; found: Difference[] } {
  const redactor = new Redactor();
  const entry = redactor.entry(
    entryOf(from, typeof live === "string" ? live : stringifyExact(live), 0, undefined, parseExact),
    undefined,
  );
  const received = entry.kind === "message" ? entry.message : entry.kind === "noise" ? String(entry.content) : "";
  const at = (path: Difference["path"]): Json | undefined => valueAt(received, path.map(String));
  return { received, found: differences.map((difference) => ({ ...difference, received: at(difference.path) })) };
}

function expectedOf({ message, step }: Cue): Json {
  return message ?? (step as Json | undefined) ?? null;
}

function nameOf({ kind, method, step, updateKind }: Cue): string {
  if (step && "restart" in step) return "initialize, after a restart";
  if (step && "exit" in step) return "an exit";
  if (step && "raw" in step) return "raw bytes";
  if (kind === "response") return `the reply to ${clip(method ?? "no request", 60)}`;
  return clip(updateKind ?? method ?? "session/update", 60);
}

function liveName(received: Message | string): string {
  if (typeof received === "string") return "a line that is not a JSON-RPC message";
  if (kindOf(received) === "response") return received.error === undefined ? "a reply" : "an error";
  return `a ${clip(asString(received.method) ?? "shapeless", 60)} message`;
}

function rowsOf({ path, expected, received }: Difference): string[] {
  const [want, got] = clipBoth(spell(expected), spell(received), WIDTH);
  const where = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${part}`)).join("");
  return [`  ${clip(where.slice(1), WIDTH)}`, `    - expected ${want}`, `    + received ${got}`];
}

function row(label: "expected" | "received", value: Json): string {
  return `  ${label === "expected" ? "-" : "+"} ${label} ${clip(spell(value), 3 * WIDTH)}`;
}

function spell(value: Json | undefined): string {
  return value === undefined ? "nothing" : stringifyExact(value);
}
