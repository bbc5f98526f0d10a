import pLimit from "p-limit";
import type { Entry } from "../wire/entry.ts";
import { type Check, type CheckInfo, type Status, type Subject, type Target, Verdict } from "./check.ts";

/** How one check ended. */
export interface CheckResult extends Pick<CheckInfo, "id" | "level" | "requires" | "spec"> {
  status: Status;
  /** What went wrong, or why it was skipped. */
  message?: string;
  ms: number;
}

export interface RunOptions {
  jobs?: number;
}

/** Runs checks against a program, each in a fresh process. The results keep the order of `checks`. */
export async function runChecks<S extends Subject>(
  target: Target<S>,
  checks: readonly Check<S>[],
  { jobs = 2 }: RunOptions = {},
): Promise<CheckResult[]> {
  await target.probe();
  const limit = pLimit(jobs);
  return Promise.all(checks.map((check) => limit(() => runCheck(target, check))));
}

async function runCheck<S extends Subject>(target: Target<S>, check: Check<S>): Promise<CheckResult> {
  const { id, level, requires, spec } = check;
  const started = Date.now();
  let subject: (S & { entries: Entry[] }) | undefined;
  try {
    subject = await target.open(check);
    await check.run(subject);
    return { id, level, requires, spec, status: "pass", ms: Date.now() - started };
  } catch (error) {
    if (!(error instanceof Verdict)) throw error;
    const status = error.status === "fail" && level === "SHOULD" ? "warn" : error.status;
    return { id, level, requires, spec, status, message: error.message, ms: Date.now() - started };
  } finally {
    await subject?.close();
  }
}
