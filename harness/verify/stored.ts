import type { Pin } from "../adapters/install.ts";
import { lint } from "../protocol/lint.ts";
import type { Conversation } from "../recording/conversation.ts";
import { type Header, REDACTED } from "../recording/format.ts";
import { NORMALISER_REVISION, writeNormalised } from "../recording/normalise.ts";
import { findSecrets, redactText } from "../recording/redact.ts";
import { contentLines, type Source } from "../recording/source.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import { linesDiffText } from "../report/diff.ts";
import type { Check, Mendable } from "./result.ts";

// What can be asked of a file without running anything.

const MOST_SECRETS = 10;

/** Names the lines that hold secrets, and never their values. */
export function checkSecrets({ header, entries }: Conversation): Check {
  const found = findSecrets(entries);
  const headerText = JSON.stringify(header ?? {});
  if (redactText(headerText) !== headerText) found.unshift({ line: 1, kind: "in the header" });
  if (found.length === 0) return { id: "secrets", status: "pass" };
  const places = found.slice(0, MOST_SECRETS).map(({ line, kind }) => `line ${line}: ${kind}`);
  if (found.length > MOST_SECRETS) places.push(`and ${found.length - MOST_SECRETS} more lines`);
  const message = `it holds a secret. Put ${REDACTED} in its place, and revoke it if the file was shared.`;
  return { id: "secrets", status: "fail", line: found[0]?.line, message, details: places.join("\n") };
}

/** A file that this revision of the normaliser wrote must come through it unchanged. */
export function checkCanonical(
  source: Source,
  { header, entries }: Conversation,
  agents: readonly AgentFacts[],
): Mendable {
  const skip = (message: string): Mendable => ({ id: "canonical", status: "skip", message });
  if (header?.normaliser === undefined || header.source === "script") return skip("no normaliser wrote it.");
  if (header.normaliser !== NORMALISER_REVISION)
    return skip(`revision ${header.normaliser} of the normaliser wrote it.`);
  const eachLine = (take: (line: string) => void): void =>
    writeNormalised(entries, { agents, header }, (text) => {
      for (const line of text.split("\n")) if (line) take(line);
    });
  const line = firstDifference(source, eachLine);
  if (line === undefined) return { id: "canonical", status: "pass" };

  const [first, ...stored] = Array.from(contentLines(source), ({ text }) => text);
  if (stored.some(isComposed)) return skip("it has steps with options, as a script does.");
  const lines: string[] = [];
  eachLine((text) => lines.push(text));
  const steps = lines.slice(1);
  return {
    id: "canonical",
    status: "fail",
    line,
    message:
      'it is not in canonical form. --update rewrites it; to keep your edits, set "source":"script" in its header.',
    details: linesDiffText(stored, steps),
    mend: () => ({ file: source.file, text: `${[first, ...steps].join("\n")}\n` }),
  };
}

/** The line of the first step that is not the one given. The header is the user's to add to. */
function firstDifference(source: Source, eachLine: (take: (line: string) => void) => void): number | undefined {
  const stored = contentLines(source);
  let found: number | undefined;
  let last = 0;
  eachLine((text) => {
    const next = stored.next().value;
    if (last > 0 && next?.text !== text) found ??= next?.line ?? last;
    last = next?.line ?? last;
  });
  const [surplus] = stored;
  return found ?? surplus?.line;
}

/** Normalising would drop a step's options, such as `optional`, which someone put there on purpose. */
function isComposed(step: string): boolean {
  return Object.keys(JSON.parse(step)).filter((key) => key !== "from").length > 1;
}

/** The player acts out a response to no request, as a peer's fault. Unless a golden vouches for it, a line was more likely lost. */
export function checkPaired({ header, entries }: Conversation): Check[] {
  const orphan = lint(entries, { racing: !header }).find(({ id }) => id === "id.unknown");
  if (!orphan) return [];
  const message =
    "this response answers no request. Restore the request; or, if the fault is meant, --update accepts it.";
  return [{ id: "paired", status: "warn", line: orphan.line, message }];
}

/** A vendor recording must have been made with the version that is pinned now. */
export function checkPin(header: Header | undefined, pins: readonly Pin[]): Check[] {
  if (header?.pin === undefined) return [];
  const pin = String(header.pin);
  const current = pins.filter((row) => pin.startsWith(`${row.package}@`)).map((row) => `${row.package}@${row.version}`);
  if (current.includes(pin)) return [{ id: "pin", status: "pass" }];
  if (current.length === 0) return [{ id: "pin", status: "skip", message: `no catalogue row pins ${pin}.` }];
  const message = `it is stale: it was recorded with ${pin}, and the pin is ${current[0]}. Run vendor record.`;
  return [{ id: "pin", status: "fail", line: 1, message }];
}
