import { stripVTControlCharacters } from "node:util";
import { Connection } from "../protocol/connection.ts";
import { createsSession, reopensSession } from "../protocol/versions.ts";
import { describeExit, type Entry } from "../wire/entry.ts";
import { Classifier, type ClassifyOptions, isSetUp } from "./classifier.ts";
import { clockOf } from "./clock.ts";
import { readFailureText } from "./error.ts";
import { outcomeOf } from "./judge.ts";
import { resetOf } from "./reset.ts";
import type { Cause, TurnResult } from "./result.ts";
import { TAIL_LENGTH } from "./text-tail.ts";

const STDERR_LENGTH = 1000;
const ACCOUNT_CAUSES: ReadonlySet<Cause | undefined> = new Set(["auth", "billing", "usage_limit"]);

/**
 * How each turn of a conversation ended, in the order of the prompts. A failure to get a session is listed too, unless
 * the host got past it with the same agent process, as by signing in.
 */
export function classify(entries: Iterable<Entry>, options: ClassifyOptions = {}): TurnResult[] {
  const ranked: { rank: number; result: TurnResult }[] = [];
  const reader = turnReader(options, false, (result, rank) => ranked.push({ rank, result }));
  for (const entry of entries) reader.push(entry);
  reader.end();
  return ranked.sort((one, other) => one.rank - other.rank).map(({ result }) => result);
}

/** Takes the entries of one conversation as they come. */
export interface TurnReader {
  push(entry: Entry): void;
  end(): void;
}

/** `classify`, one entry at a time. `rank` is a result's place among the prompts. Trailing frames refine it in place. */
export function turnReader(
  options: ClassifyOptions,
  isLive: boolean,
  onResult: (result: TurnResult, rank: number) => void,
): TurnReader {
  const connection = new Connection();
  const classifier = new Classifier(options, isLive);
  let prompts = 0;
  let setUpFailure: TurnResult | undefined;
  let stderr = "";
  let line = 0;

  const keep = (results: readonly TurnResult[]): void => {
    for (const result of results) {
      if (result.turn !== undefined) onResult(result, result.turn);
      // Once work has been done, a session that cannot be found again says nothing about it.
      else if (prompts === 0 || ACCOUNT_CAUSES.has(result.cause)) setUpFailure = result;
    }
  };
  const keepSetUpFailure = (): void => {
    if (setUpFailure) onResult(setUpFailure, prompts - 0.5);
    setUpFailure = undefined;
  };

  const push = (entry: Entry): void => {
    line = entry.line;
    if (entry.kind === "message") {
      const frame = connection.take(entry);
      const { kind, method, turn } = frame;
      if (kind === "request" && method === "session/prompt" && turn) prompts = Math.max(prompts, turn.index + 1);
      if (kind === "response" && !entry.message.error && (createsSession(method) || reopensSession(method))) {
        setUpFailure = undefined;
      }
      keep(classifier.take(frame, entry.at));
    } else if (entry.kind === "stderr") {
      stderr = (stderr + entry.text).slice(-STDERR_LENGTH);
    } else if (entry.kind === "exit" || entry.kind === "restart") {
      const how = entry.kind === "exit" ? describeExit(entry) : "was started again";
      const message = `The agent ${how}.\n${stderr}`.trim();
      keep(classifier.interrupt("crash", message, line, entry.at));
      if ([...connection.open.host.values()].some(({ method }) => isSetUp(method))) {
        keep([{ outcome: "break", cause: "crash", message, evidence: { line, source: "process", rule: "crash" } }]);
      }
      keepSetUpFailure();
      connection.take(entry);
      stderr = "";
    }
  };
  const end = (): void => {
    keep(classifier.finish(line));
    keepSetUpFailure();
  };
  return { push, end };
}

/** Why a plain command failed, from the end of what it printed. Call it only for a command that did fail. */
export function classifyOutput(output: string, options: ClassifyOptions = {}): TurnResult {
  const reading = readFailureText(stripVTControlCharacters(output.slice(-TAIL_LENGTH)), options.dialect ?? {});
  const { conclusion = "unknown", rule = "no rule applies" } = reading.finding ?? {};
  return {
    ...outcomeOf(conclusion),
    ...(reading.message && { message: reading.message }),
    ...resetOf(conclusion, reading, [], clockOf(options)()),
    evidence: { line: 0, source: "output", rule },
  };
}
