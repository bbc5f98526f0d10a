import type { Conversation } from "../recording/conversation.ts";
import type { Header } from "../recording/format.ts";
import { NORMALISER_REVISION, writeNormalised } from "../recording/normalise.ts";
import { fillJson, sampleValue } from "../recording/placeholders.ts";
import { contentLines, type Source } from "../recording/source.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import { linesDiffText } from "../report/diff.ts";
import { parseExact, stringifyExact } from "../wire/exact-json.ts";
import { asObject } from "../wire/json.ts";
import type { Mendable } from "./result.ts";

/** Hands over the lines that this revision writes for a conversation, the header first. */
type Normalised = (take: (line: string) => void) => void;

const skip = (message: string): Mendable => ({ id: "canonical", status: "skip", message });

/** A file of this revision of the normaliser must come through it unchanged. With `update`, an older one is migrated. */
export function checkCanonical(
  source: Source,
  { header, entries }: Conversation,
  agents: readonly AgentFacts[],
  update: boolean,
): Mendable {
  if (header?.normaliser === undefined || header.source === "script") return skip("no normaliser wrote it.");
  const normalised: Normalised = (take) =>
    writeNormalised(entries, { agents, header }, (text) => {
      for (const line of text.split("\n")) if (line) take(line);
    });
  if (header.normaliser < NORMALISER_REVISION && update) return migration(source, header, normalised);
  if (header.normaliser !== NORMALISER_REVISION)
    return skip(`revision ${header.normaliser} of the normaliser wrote it.`);

  const formOf = header.migratedFrom === undefined ? (step: string) => step : withSamples;
  const line = firstDifference(source, normalised, formOf);
  if (line === undefined) return { id: "canonical", status: "pass" };
  const [first, ...stored] = textsOf(source);
  if (stored.some((step) => withoutOptions(step) !== step)) return skip("it has steps with options, as a script does.");
  const spellings = new Map(stored.map((step) => [formOf(step), step]));
  const steps = stepsOf(normalised).map((step) => spellings.get(formOf(step)) ?? step);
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

/**
 * Puts an older file's steps, each as it is written, in this revision's order. What the older revision moved or replaced
 * cannot be had back, so the header goes on naming it. A file of which a step would change or go is left as it is.
 */
function migration(source: Source, header: Header, normalised: Normalised): Mendable {
  const [first = "", ...stored] = textsOf(source);
  const waiting = new Map<string, string[]>();
  for (const step of stored.toReversed()) {
    const form = withSamples(withoutOptions(step));
    if (!waiting.has(form)) waiting.set(form, []);
    waiting.get(form)?.push(step);
  }
  const steps = stepsOf(normalised).map((step) => waiting.get(withSamples(step))?.pop());
  const from = header.normaliser;
  if (steps.length !== stored.length || steps.includes(undefined)) {
    const message = `it stays at revision ${from}, because migrating would change its steps. It plays as before.`;
    return { ...skip(message), details: `Record it again to get revision ${NORMALISER_REVISION}.` };
  }
  const revisions = { normaliser: NORMALISER_REVISION, migratedFrom: header.migratedFrom ?? from };
  const opening = stringifyExact({ ...asObject(parseExact(first)), ...revisions });
  return {
    ...skip(`revision ${from} of the normaliser wrote it.`),
    mend: () => ({ file: source.file, text: `${[opening, ...steps].join("\n")}\n` }),
  };
}

/** The line of the first step that is not the one given. The header is the user's to add to. */
function firstDifference(source: Source, normalised: Normalised, formOf: (step: string) => string): number | undefined {
  const stored = contentLines(source);
  let found: number | undefined;
  let last = 0;
  normalised((text) => {
    const next = stored.next().value;
    if (last > 0 && next?.text !== text && formOf(next?.text ?? "") !== formOf(text)) found ??= next?.line ?? last;
    last = next?.line ?? last;
  });
  const [surplus] = stored;
  return found ?? surplus?.line;
}

/** An older revision's placeholder is kept where this one would write the value, which is gone. So they count alike. */
function withSamples(step: string): string {
  return fillJson(step, sampleValue);
}

/** Normalising would drop a step's note and options, such as `optional`, which someone put there on purpose. */
function withoutOptions(step: string): string {
  const { note, optional, repeat, group, match, split, ...bare } = asObject(parseExact(step));
  return [note, optional, repeat, group, match, split].some((it) => it !== undefined) ? stringifyExact(bare) : step;
}

function stepsOf(normalised: Normalised): string[] {
  const lines: string[] = [];
  normalised((text) => lines.push(text));
  return lines.slice(1);
}

function textsOf(source: Source): string[] {
  return Array.from(contentLines(source), ({ text }) => text);
}
