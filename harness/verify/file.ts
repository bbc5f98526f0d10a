import { resolve } from "node:path";
import { packagePath } from "../files/package-path.ts";
import { fileSource } from "../files/read.ts";
import { writeText } from "../files/write.ts";
import { isOtherLog } from "../recording/conversation.ts";
import { RECORDING_SUFFIX } from "../recording/format.ts";
import { readLog } from "../recording/import.ts";
import { type Source, textSource } from "../recording/source.ts";
import { isInside } from "../replay/player/effects.ts";
import type { Pin } from "../vendor-run/install.ts";
import { InputError } from "../wire/input-error.ts";
import { checkCanonical } from "./canonical.ts";
import { type Ceiling, checkBudget } from "./ceilings.ts";
import type { FormThread } from "./form-thread.ts";
import { checkGolden, checkPaired } from "./golden.ts";
import { inFirstFormat } from "./golden-additions.ts";
import { digestOf } from "./golden-lines.ts";
import type { LiveOptions } from "./live.ts";
import { type PassOptions, passOver } from "./pass.ts";
import { checkPin } from "./pin.ts";
import type { FileCheck, FileResult, MendableCheck } from "./result.ts";
import { checkSecrets, REVOKE, secretsOfLog } from "./secrets.ts";

export interface VerifyFileOptions extends LiveOptions, PassOptions {
  pins: readonly Pin[];
  forms?: FormThread | undefined;
  host: string[] | undefined;
  agent: string[] | undefined;
  ceilings: ReadonlyMap<string, Ceiling> | undefined;
  update: boolean;
  /** Warnings and missing goldens fail. */
  strict: boolean;
}

interface Gathered extends Pick<FileResult, "sizes" | "golden" | "firstGolden"> {
  checks: MendableCheck[];
}

/** Asks everything of one recording. What is given as `lines`, such as a built-in script, is no file and has no golden. */
export async function verifyFile(
  file: string,
  lines: Source | undefined,
  options: VerifyFileOptions,
): Promise<FileResult> {
  let found: Gathered;
  try {
    const stored = lines ?? fileSource(file);
    // A file that is named as a recording must be one.
    const isLog = !lines && !file.endsWith(RECORDING_SUFFIX) && isOtherLog(stored);
    if (isLog) found = await gather(readLog(stored).capture, false, options, stored);
    else found = await gather(stored, !lines, options);
  } catch (error) {
    // An error with no place, such as a host that cannot start, would be the same for every file.
    if (!(error instanceof InputError) || !error.place) throw error;
    found = { checks: [{ id: "parses", status: "fail", message: options.redactor.text(error.message) }], sizes: {} };
  }
  // Nothing is written for a file with a failure that writing does not mend, unless that would leave a secret in it.
  const hasSecret = found.checks.some(({ mend, mended }) => mend && mended?.message === REVOKE);
  const mends = options.update && (hasSecret || found.checks.every(({ status, mend }) => status !== "fail" || mend));
  // Each mend of a file builds on the one before, so the file is written once, with the last.
  const writes = new Map<string, string>();
  const checks = found.checks.map(({ mend, mended, ...check }): FileCheck => {
    if (mends && mend) {
      const { file: path, text } = mend();
      writes.set(path, text);
      const { id, details } = check;
      return { id, status: "pass", message: details && "it changed.", details, ...mended };
    }
    const isLax = check.status === "warn" || (check.id === "golden" && check.status === "skip");
    return options.strict && isLax ? { ...check, status: "fail" as const } : check;
  });
  for (const [path, text] of writes) writeText(path, text);
  const updated = [...writes.keys()];
  const worst = (["fail", "warn"] as const).find((wanted) => checks.some((check) => check.status === wanted));
  const status = worst ?? (checks.some((check) => check.id === "host" && check.status === "skip") ? "skip" : "pass");
  const hasGolden = checks.some(({ id, status }) => id === "golden" && status !== "skip");
  const { golden, firstGolden, sizes } = found;
  return { file, status, checks, updated, ...(hasGolden && { golden, firstGolden }), sizes };
}

/** Only a file of ours has a golden and can be rewritten. `log` is the other tool's file that `stored` was read from. */
async function gather(stored: Source, isOurFile: boolean, options: VerifyFileOptions, log?: Source): Promise<Gathered> {
  const { redactor } = options;
  let pass = await passOver(stored, options, isOurFile ? options.forms?.formOf(stored.file) : undefined);
  // The recordings that we ship are recorded again, and never rewritten.
  const rewrites = options.update && isOurFile && !isInside(resolve(stored.file), packagePath("recordings"));
  const found: Gathered = { checks: [{ id: "parses", status: "pass" }], sizes: {} };
  /** Later checks judge the file as it will be written. */
  const take = async (check: MendableCheck): Promise<void> => {
    const mend = rewrites ? check.mend : undefined;
    found.checks.push({ ...check, mend });
    if (mend) pass = await passOver(textSource(mend().text, stored.file), options);
  };

  const places = log ? secretsOfLog(log, stored, pass.secrets, redactor) : pass.secrets;
  const secrets = checkSecrets(stored, places, redactor, rewrites, isOurFile);
  await take(secrets);
  // Every other check quotes the file when it fails.
  if (secrets.status === "fail" && !secrets.mend) return found;
  await take(checkCanonical(pass, options.agents, rewrites));
  const { source, header, reading, golden } = pass;
  found.checks.push(...checkPin(header, options.pins));
  if (isOurFile) {
    const check = checkGolden(stored.file, golden, redactor);
    // The old golden may show the secret in pieces, so it is replaced unseen.
    found.checks.push(secrets.mend ? { ...check, details: undefined, mended: undefined } : check);
    if (check.status === "skip" && !options.update) found.checks.push(...checkPaired(golden));
    found.golden = digestOf(golden.lines);
    found.firstGolden = digestOf(inFirstFormat(golden.lines));
  }
  for (const side of ["host", "agent"] as const) {
    const argv = options[side];
    if (!argv) continue;
    const { replayTo } = await import("./live.ts");
    const { check, sizes } = await replayTo(side, argv, source, { ...options, dialect: reading.dialect });
    found.checks.push(check);
    if (sizes) found.sizes[side] = sizes;
  }
  if (!options.host && !options.agent) found.sizes.recording = pass.sizes;
  if (options.ceilings) found.checks.push(checkBudget(found.sizes, options.ceilings.get(stored.file)));
  return found;
}
