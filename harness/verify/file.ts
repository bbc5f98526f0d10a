import type { Pin } from "../adapters/install.ts";
import { writeText } from "../files/write.ts";
import { readAsWritten } from "../recording/as-written.ts";
import type { Conversation } from "../recording/conversation.ts";
import { cutShortAt, type Source, textSource } from "../recording/source.ts";
import { InputError } from "../wire/input-error.ts";
import { type Ceiling, checkBudget } from "./ceilings.ts";
import { checkGolden, type Reading } from "./golden.ts";
import type { LiveOptions } from "./live.ts";
import { openSource, parsedOnce } from "./open.ts";
import type { FileResult, Mendable } from "./result.ts";
import { measure } from "./sizes.ts";
import { checkCanonical, checkPaired, checkPin, checkSecrets } from "./stored.ts";

export interface VerifyOptions extends LiveOptions {
  readingOf(conversation: Conversation): Reading;
  pins: readonly Pin[];
  host: string[] | undefined;
  agent: string[] | undefined;
  ceilings: ReadonlyMap<string, Ceiling> | undefined;
  update: boolean;
  /** Warnings and missing goldens fail. */
  strict: boolean;
}

interface Gathered extends Pick<FileResult, "sizes" | "golden"> {
  checks: Mendable[];
}

/** Asks everything of one recording. A built-in script is no file, so it has no golden. */
export async function verifyFile(
  file: string,
  builtIn: Source | undefined,
  options: VerifyOptions,
): Promise<FileResult> {
  let found: Gathered;
  try {
    found = await gather(builtIn ?? openSource(file), builtIn !== undefined, options);
  } catch (error) {
    // An error with no place, such as a host that cannot start, would be the same for every file.
    if (!(error instanceof InputError) || !error.place) throw error;
    found = { checks: [{ id: "parses", status: "fail", message: error.message }], sizes: {} };
  }
  // Nothing is written for a file with a failure that writing does not mend.
  const mends = options.update && found.checks.every(({ status, mend }) => status !== "fail" || mend);
  const updated: string[] = [];
  const checks = found.checks.map(({ mend, ...check }) => {
    if (mends && mend) {
      const { file: path, text } = mend();
      writeText(path, text);
      updated.push(path);
      return { id: check.id, status: "pass" as const, message: check.details && "it changed.", details: check.details };
    }
    const isLax = check.status === "warn" || (check.id === "golden" && check.status === "skip");
    return options.strict && isLax ? { ...check, status: "fail" as const } : check;
  });
  const status = (["fail", "warn"] as const).find((worst) => checks.some((check) => check.status === worst)) ?? "pass";
  const hasGolden = checks.some(({ id, status }) => id === "golden" && status !== "skip");
  return { file, status, checks, updated, golden: hasGolden ? found.golden : undefined, sizes: found.sizes };
}

async function gather(stored: Source, isBuiltIn: boolean, options: VerifyOptions): Promise<Gathered> {
  const line = cutShortAt(stored);
  if (line !== undefined) {
    const cause = "the recorder could not write the rest. Record it again, or remove this line to accept the part.";
    throw new InputError(cause, { file: stored.file, line });
  }
  const conversation = parsedOnce(stored, { exact: true });
  const secrets = checkSecrets(readAsWritten(stored));
  const found: Gathered = { checks: [{ id: "parses", status: "pass" }, secrets], sizes: {} };
  // Every other check quotes the file when it fails.
  if (secrets.status === "fail") return found;

  const canonical = checkCanonical(stored, conversation, options.agents);
  found.checks.push(canonical, ...checkPin(conversation.header, options.pins));
  const mended = options.update ? canonical.mend?.() : undefined;
  const source = mended ? textSource(mended.text, stored.file) : stored;
  const reading = options.readingOf(conversation);
  if (!isBuiltIn) {
    const { check, content } = checkGolden(source, reading);
    found.checks.push(check);
    if (check.status === "skip" && !options.update) found.checks.push(...checkPaired(conversation));
    found.golden = content;
  }
  for (const side of ["host", "agent"] as const) {
    const argv = options[side];
    if (!argv) continue;
    const { replayTo } = await import("./live.ts");
    const { check, sizes } = await replayTo(side, argv, stored, reading.dialect, options);
    found.checks.push(check);
    if (sizes) found.sizes[side] = sizes;
  }
  if (!options.host && !options.agent) found.sizes.recording = measure(conversation.entries, "recording");
  if (options.ceilings) found.checks.push(checkBudget(found.sizes, options.ceilings.get(stored.file)));
  return found;
}
