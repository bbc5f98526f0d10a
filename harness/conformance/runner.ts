import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { writeText } from "../files/write.ts";
import { within } from "../live/deadline.ts";
import { ScratchFolder } from "../live/scratch-folder.ts";
import type { Finding } from "../protocol/finding.ts";
import { RECORDING_SUFFIX } from "../recording/format.ts";
import { type NormaliseOptions, writeNormalised } from "../recording/normalise.ts";
import { redactedEntries } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Entry } from "../wire/entry.ts";
import { InputError } from "../wire/input-error.ts";
import { attempt, type CheckAttempt, findingsOf, isSame } from "./attempt.ts";
import type { Check, CheckSubject, Target } from "./check.ts";
import { type CheckResult, type Judging, resultOf } from "./result.ts";
import { CheckStop, worded } from "./verdict.ts";

export interface RunOptions extends Judging, Pick<NormaliseOptions, "agents" | "home"> {
  /** The most checks at once. By default, two for each core are at work, and more may wait. */
  jobs?: number | undefined;
  /** The folder for the recordings of failures. By default it is a new temporary one. */
  saveTo?: string | undefined;
  /** The command line that runs one check alone. */
  rerun?(id: string): string;
  onResult?(result: CheckResult): void;
}

const WORKING_PER_CORE = 2;
const RUNNING_PER_CORE = 8;

/** What the program's first run showed. */
interface Opening {
  /** Findings that every run is likely to have. */
  common: Finding[];
  gate?: CheckAttempt;
}

/** Runs checks against one program, each in a fresh process. */
export class Runner<S extends CheckSubject> {
  readonly #target: Target<S>;
  readonly #options: RunOptions;
  #opening: Promise<Opening> | undefined;
  #folder: string | undefined;

  constructor(target: Target<S>, options: RunOptions) {
    this.#target = target;
    this.#options = options;
    this.#folder = options.saveTo;
  }

  /** Runs checks side by side. The results keep their order, after a gate that has failed. */
  async runAll(chosen: readonly Check<S>[]): Promise<CheckResult[]> {
    const { jobs } = this.#options;
    const { gate } = this.#target;
    const opened = (await this.#open()).gate;
    const checks = gate && opened?.verdict && !chosen.includes(gate) ? [gate, ...chosen] : chosen;
    const usualMs = opened?.ms ?? this.#target.usualMs;
    const running = pLimit(jobs ?? RUNNING_PER_CORE * availableParallelism());
    const working = pLimit(WORKING_PER_CORE * availableParallelism());
    const run = (check: Check<S>): Promise<CheckResult> => running(() => this.run(check));
    const schedule = async (check: Check<S>): Promise<CheckResult> => {
      if (check.idle || jobs !== undefined) return run(check);
      let result: Promise<CheckResult> | undefined;
      await working(() => {
        result = run(check);
        // A check that takes far longer than usual is waiting, for a hung program perhaps, and needs no core.
        return within(1000 + 4 * (usualMs ?? Infinity), result);
      });
      return result as Promise<CheckResult>;
    };
    const scheduled = checks.map(schedule);
    // Every started check cleans up before an error is let out.
    await Promise.allSettled(scheduled);
    return Promise.all(scheduled);
  }

  /** Runs one check. */
  async run(check: Check<S>): Promise<CheckResult> {
    const tried = await this.#attempt(check);
    const result = resultOf(check, tried, this.#options);
    if (result.status === "fail" && tried.entries.length > 0) result.recording = this.#save(check.id, tried.entries);
    const { rerun } = this.#options;
    if (rerun && (result.status === "fail" || result.status === "warn")) result.rerun = rerun(check.id);
    this.#options.onResult?.(result);
    return result;
  }

  async #attempt(check: Check<S>): Promise<CheckAttempt> {
    const target = this.#target;
    const { common, gate } = await this.#open();
    if (gate && check === target.gate) return gate;
    if (gate?.verdict) {
      const verdict = new CheckStop("skip", `It builds on ${target.gate?.id}, which failed.`);
      return { verdict, findings: [], entries: [], output: "", ms: 0 };
    }
    const tried = await attempt(target, check);
    const isNew = (finding: Finding): boolean => !common.some((known) => isSame(known, finding));
    return check.basic ? tried : { ...tried, findings: tried.findings.filter(isNew) };
  }

  #open(): Promise<Opening> {
    this.#opening ??= open(this.#target, this.#options.redactor);
    return this.#opening;
  }

  #save(id: string, entries: Entry[]): string {
    const { agents, home, redactor } = this.#options;
    this.#folder ??= new ScratchFolder("acp-replay-failures-").path;
    const file = join(this.#folder, id + RECORDING_SUFFIX);
    const header = { description: `check ${this.#target.side} ${id}` };
    const parts: string[] = [];
    writeNormalised(redactedEntries(entries, redactor), { agents, home, redactor, header }, (text) => parts.push(text));
    writeText(file, parts.join(""));
    return file;
  }
}

async function open<S extends CheckSubject>(target: Target<S>, redactor: Redactor): Promise<Opening> {
  if (!target.gate) return { common: findingsOf(target.probe ?? [], target.side) };
  const gate = await attempt(target, target.gate);
  if (gate.verdict?.status === "skip")
    throw new InputError(`no check can run. ${worded(gate.verdict.message, redactor)}`);
  return { common: gate.findings, gate };
}
