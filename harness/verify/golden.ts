import { existsSync } from "node:fs";
import manifest from "../../package.json" with { type: "json" };
import type { AcpDialect } from "../classify/dialect.ts";
import { fileSource } from "../files/read.ts";
import { RECORDING_SUFFIX } from "../recording/format.ts";
import { contentLines, parseObject, type Source } from "../recording/source.ts";
import type { Redactor } from "../redact/redactor.ts";
import { linesDiffText } from "../report/diff.ts";
import { InputError } from "../wire/input-error.ts";
import type { JsonObject } from "../wire/json.ts";
import { digestOf, goldenLines } from "./golden-lines.ts";
import { parsedOnce } from "./open.ts";
import type { Mendable } from "./result.ts";
import { REVOKE } from "./secrets.ts";

const GOLDEN_FORMAT = 1;

/** How a recording is read. */
export interface Reading {
  dialect: AcpDialect;
  /** The dialect is the user's own file, so a change in it is theirs and not a release's. */
  own?: boolean | undefined;
}

/** `NAME.golden.jsonl` lies beside `NAME.acp.jsonl`. */
export function goldenPathOf(file: string): string {
  return `${file.endsWith(RECORDING_SUFFIX) ? file.slice(0, -RECORDING_SUFFIX.length) : file}.golden.jsonl`;
}

/** The text of a recording's golden. */
export function goldenText(source: Source, reading: Reading): string {
  return textOf(source, reading, goldenLines(parsedOnce(source), reading.dialect));
}

/** Compares a recording with its golden. `content` stands for the golden as it should be. */
export function checkGolden(
  source: Source,
  reading: Reading,
  redactor: Redactor,
): { check: Mendable; content: string } {
  const lines = goldenLines(parsedOnce(source), reading.dialect);
  const file = goldenPathOf(source.file);
  const mend = (): { file: string; text: string } => ({ file, text: textOf(source, reading, lines) });
  return {
    check: { id: "golden", mend, ...compare(file, source, reading, lines, redactor) },
    content: digestOf(lines),
  };
}

function compare(
  file: string,
  source: Source,
  reading: Reading,
  lines: string[],
  redactor: Redactor,
): Omit<Mendable, "id"> {
  if (!existsSync(file)) return { status: "skip", message: "it has no golden yet. --update writes one." };
  let header: JsonObject | undefined;
  let stored: string[];
  try {
    const [first, ...rest] = [...contentLines(fileSource(file))].map((place) => parseObject(place.text, place));
    [header, stored] = [first, rest.map((value) => JSON.stringify(value))];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      status: "fail",
      message: "its golden cannot be read. --update writes it anew.",
      details: redactor.text(error.message),
    };
  }
  if (Number(header?.acpReplayGolden) > GOLDEN_FORMAT) {
    throw new InputError("a later release wrote this golden, in a newer format. Upgrade acp-replay.", {
      file,
      line: 1,
    });
  }
  const isUntouched = header?.digest === sealOf(source, reading, stored);
  if (!linesDiffText(stored, lines)) return isUntouched ? { status: "pass", mend: undefined } : { status: "pass" };
  // The recording has no secret by now, but the golden may be older than its redaction.
  const current = new Set(lines);
  const shown = stored.map((line) => (current.has(line) ? line : JSON.stringify(redactor.json(JSON.parse(line)))));
  const details = linesDiffText(shown, lines);
  if (!details) {
    const message = `${file} holds a secret. Run with --update to redact it, and revoke it if the file was shared.`;
    return { status: "fail", message, mended: { status: "warn", message: REVOKE } };
  }
  // Nothing of the user's has changed since another release wrote the golden, so the difference is ours.
  if (isUntouched && header?.release !== manifest.version) {
    return {
      status: "warn",
      message: `this release reads it otherwise than ${file} says. --update accepts that.`,
      details,
    };
  }
  return { status: "fail", message: `it differs from ${file}. If the change is intended, run with --update.`, details };
}

function textOf(source: Source, reading: Reading, lines: string[]): string {
  const header = { acpReplayGolden: GOLDEN_FORMAT, release: manifest.version, digest: sealOf(source, reading, lines) };
  return `${[JSON.stringify(header), ...lines].join("\n")}\n`;
}

/** Stands for all that the user can change: the recording, the golden and their own dialect. */
function sealOf(source: Source, { dialect, own }: Reading, lines: string[]): string {
  return digestOf(textsOf(source), lines, own ? [JSON.stringify(dialect)] : []);
}

function* textsOf(source: Source): Generator<string> {
  for (const { text } of contentLines(source)) yield text;
}
