import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { writeText } from "../../files/write.ts";
import { systemClock } from "../clock.ts";
import type { DispatchEvent, OutcomeEvent } from "../events.ts";
import { cancelled } from "../failure.ts";
import { type LaunchOptions, prepareLaunch, readPrompt } from "../launch.ts";
import type { Rows } from "../launch-facts.ts";
import { redactorFor } from "../redact-event.ts";
import { RESPONSES } from "../responses.ts";
import { runLegacy } from "./legacy.ts";
import { type Attempt, planAttempts } from "./plan.ts";
import { readTask, type Task } from "./task.ts";

/** How a task is dispatched. The host's own options apply to each attempt on `acp`. */
export interface DispatchOptions extends Omit<LaunchOptions, "onEvent" | "session" | "dialect"> {
  onEvent?: ((event: DispatchEvent) => void) | undefined;
  /** Cancels the task. */
  signal?: AbortSignal | undefined;
  /** The folder under which each attempt's launch.json is written. By default, the temporary folder. */
  state?: string | undefined;
}

/** Runs a task on its accounts in turn, until one ends it for a reason that another account would not mend. */
export async function dispatchTask(file: string, rows: Rows, options: DispatchOptions = {}): Promise<OutcomeEvent> {
  const { env = process.env, onEvent: emit = () => {} } = options;
  const task = readTask(file);
  const prompt = readPrompt(task.prompt_path);
  const attempts = planAttempts(task, { file, rows, env, state: resolve(options.state ?? tmpdir()) });
  const outcomes: OutcomeEvent[] = [];
  for (const [index, attempt] of attempts.entries()) {
    const { account, runtime, reason } = attempt;
    const launch = attempt.runtime === "acp" ? writeLaunch(attempt) : undefined;
    const { provider, auth_kind: authKind } = account;
    emit({ type: "attempt", taskId: task.task_id, attempt: index + 1, provider, authKind, runtime, reason, launch });
    const outcome = await (attempt.runtime === "acp"
      ? onAcp(attempt, launch as string, rows, options)
      : onLegacy(attempt, task, prompt, options));
    outcomes.push(outcome);
    if (!spillsOver(outcome) || !outcome.cause) break;
    const { cause, resetAt } = outcome;
    if (index + 1 < attempts.length) emit({ type: "spillover", attempt: index + 1, cause, resetAt });
  }
  const last = outcomes.at(-1) as OutcomeEvent;
  // With no account left, the caller wants to know when one can be tried again.
  const [earliest = last] = spillsOver(last) ? outcomes.filter(({ resetAt }) => resetAt).sort(byReset) : [];
  const result = { ...earliest, breaks: outcomes.flatMap(({ breaks }) => breaks) };
  emit(result);
  return result;
}

function spillsOver({ cause }: OutcomeEvent): boolean {
  return cause !== undefined && RESPONSES[cause] === "spill_over";
}

function byReset(one: OutcomeEvent, other: OutcomeEvent): number {
  return Date.parse(one.resetAt ?? "") - Date.parse(other.resetAt ?? "");
}

function writeLaunch({ folder, launch }: Attempt & { runtime: "acp" }): string {
  const file = join(folder, "launch.json");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeText(file, `${JSON.stringify(launch, null, 2)}\n`);
  return file;
}

async function onAcp(
  { script }: Attempt & { runtime: "acp" },
  file: string,
  rows: Rows,
  { signal, state: _, ...options }: DispatchOptions,
): Promise<OutcomeEvent> {
  const { host, prompt } = await prepareLaunch(file, rows, options);
  if (signal?.aborted) return { type: "outcome", ...cancelled(), breaks: [] };
  const cancel = (): void => host.cancel();
  signal?.addEventListener("abort", cancel);
  try {
    if (script) writeFileSync(script.file, `${script.text}\n`, { mode: 0o600 });
    return await host.prompt(prompt);
  } finally {
    signal?.removeEventListener("abort", cancel);
    await host.close();
    if (script) rmSync(script.file, { force: true });
  }
}

async function onLegacy(
  { account, argv, row }: Attempt & { runtime: "legacy" },
  task: Task,
  prompt: string,
  options: DispatchOptions,
): Promise<OutcomeEvent> {
  const { clock = systemClock, signal = new AbortController().signal, onEvent } = options;
  const env = { ...(options.env ?? process.env), ...account.env };
  const redact = redactorFor(row.keys, env);
  const onLine = (stream: "stdout" | "stderr", text: string): void =>
    onEvent?.(redact({ type: "output", stream, text }));
  const run = { argv, cwd: task.worktree, env, prompt, dialect: row.dialect, clock, signal, onLine };
  const result = signal.aborted ? cancelled() : await runLegacy(run);
  const { cause, message = "", resetAt } = result;
  if (cause) onEvent?.(redact({ type: "error", class: cause, message, resetAt }));
  return redact({ type: "outcome", ...result, breaks: cause ? [cause] : [] });
}
