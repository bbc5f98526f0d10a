import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { findRecording } from "../files/shipped.ts";
import type { Source } from "../recording/source.ts";
import type { Redactor } from "../redact/redactor.ts";
import { splitCommand } from "../replay/run/host-command.ts";
import { DEFAULT_TIMEOUT_MS, type LiveRunOptions } from "../replay/run/live-run.ts";
import { ADAPTERS } from "../vendors/adapters.ts";
import { AGENTS } from "../vendors/agents.ts";
import { dialectOfConversation } from "../vendors/dialect-choice.ts";
import type { ChosenDialect } from "../vendors/shipped-dialect.ts";
import type { Ceiling } from "../verify/ceilings.ts";
import { type VerifyFileOptions, verifyFile } from "../verify/file.ts";
import { findRecordings } from "../verify/find.ts";
import { FormThread } from "../verify/form-thread.ts";
import type { FileResult } from "../verify/result.ts";
import { InputError } from "../wire/input-error.ts";
import { type ConversationSource, openSource } from "./open.ts";

/** One conversation to verify. It has `lines` if it is no file. */
export interface Verifiable {
  file: string;
  lines?: Source;
}

export interface VerifySettings extends LiveRunOptions {
  redactor: Redactor;
  dialect?: ChosenDialect | undefined;
  host?: string[] | undefined;
  agent?: string[] | undefined;
  ceilings?: ReadonlyMap<string, Ceiling> | undefined;
  update?: boolean | undefined;
  strict?: boolean | undefined;
  jobs?: number | undefined;
}

/** The conversations that `sources` stand for, each once: files and those in folders in a fixed order, then the rest. */
export function verifiablesIn(sources: readonly ConversationSource[]): Verifiable[] {
  const paths: string[] = [];
  const others: Verifiable[] = [];
  for (const source of new Set(sources)) {
    const path = source instanceof URL ? fileURLToPath(source) : typeof source === "string" && findRecording(source);
    if (path && existsSync(path)) paths.push(path);
    else {
      const { stored } = openSource(source);
      others.push({ file: stored.file, lines: stored });
    }
  }
  return [...findRecordings(paths).map((file) => ({ file })), ...others];
}

/** Verifies several at once, and gives their results in order. */
export async function* verifyEach(all: readonly Verifiable[], settings: VerifySettings): AsyncGenerator<FileResult> {
  const { dialect, jobs = availableParallelism(), host, agent, ceilings, ...live } = settings;
  const files = all.flatMap(({ file, lines }) => (lines ? [] : file));
  const forms = new FormThread(files, AGENTS);
  const options: VerifyFileOptions = {
    ...live,
    ...{ host, agent, ceilings, forms },
    readingOf: (conversation) => dialect ?? dialectOfConversation(conversation),
    agents: AGENTS,
    pins: ADAPTERS.flatMap(({ pin }) => pin ?? []),
    match: settings.match ?? "intent",
    timeoutMs: settings.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    update: settings.update === true,
    strict: settings.strict === true,
  };
  const limit = pLimit(Math.floor(jobs));
  const runs = all.map(({ file, lines }) =>
    limit(() => verifyFile(file, lines, options)).catch((error: Error) => {
      limit.clearQueue();
      return error;
    }),
  );
  try {
    for (const run of runs) {
      const result = await run;
      if (result instanceof Error) throw result;
      yield result;
    }
  } finally {
    forms.close();
  }
}

/** The words of the command that the option `name` gives, as one line or already split. */
export function commandWords(name: string, command: string | readonly string[] | undefined): string[] | undefined {
  if (command === undefined) return undefined;
  let argv: string[];
  try {
    argv = typeof command === "string" ? splitCommand(command) : [...command];
  } catch (error) {
    throw new InputError(`${name} cannot be split into words: ${(error as Error).message}. Check its quotes.`);
  }
  if (argv.length === 0) throw new InputError(`${name} takes a command.`);
  return argv;
}
