import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { writeText } from "../files/write.ts";
import type { OutcomeEvent } from "../host/events.ts";
import { cancelled, RESPONSES } from "../host/failure.ts";
import { systemClock } from "../live/deadline.ts";
import { Redactor } from "../redact/redactor.ts";
import type { DispatchEvent } from "./events.ts";
import { type EarlierWork, handOver } from "./hand-over.ts";
import { serveKey } from "./key-command.ts";
import { hostFor, type LaunchOptions, readPrompt } from "./launch.ts";
import type { Rows } from "./launch-facts.ts";
import { runLegacy } from "./legacy.ts";
import { type AccountAttempt, planAttempts, type TaskContext } from "./plan.ts";
import { type Account, readTask, type Task } from "./task.ts";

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
  const { env = process.env, onEvent: emit = () => {}, redactor = new Redactor() } = options;
  const { clock = systemClock, signal = new AbortController().signal, state = tmpdir() } = options;
  const task = readTask(file);
  const taskText = readPrompt(task.prompt_path);
  const context = { task, file, rows, state: resolve(state), env, redactor, clock, signal, emit };
  const attempts = planAttempts(context);
  const outcomes: OutcomeEvent[] = [];
  let progress: EarlierWork = { done: [], unseen: false };
  for (const [index, attempt] of attempts.entries()) {
    const { account, runtime, reason } = attempt;
    const { provider, auth_kind: authKind } = account;
    const more =
      attempt.runtime === "acp" ? { launch: writeLaunch(attempt) } : { without: unmet(task, account, options) };
    emit({ type: "attempt", taskId: task.task_id, attempt: index + 1, provider, authKind, runtime, reason, ...more });
    const prompt = handOver(taskText, progress);
    const outcome = await (attempt.runtime === "acp"
      ? onAcp(attempt, prompt, context, options)
      : onLegacy(attempt, prompt, context));
    outcomes.push(outcome);
    progress = { done: progress.done.concat(outcome.done ?? []), unseen: progress.unseen || runtime === "legacy" };
    if (!spillsOver(outcome) || !outcome.cause || index + 1 === attempts.length) break;
    const { cause, resetAt } = outcome;
    const continues = progress.unseen || progress.done.length > 0;
    emit({ type: "spillover", attempt: index + 1, cause, resetAt, continues, ...progress });
  }
  const last = outcomes.at(-1) as OutcomeEvent;
  // With no account left, the caller wants to know when one can be tried again.
  const [earliest = last] = spillsOver(last) ? outcomes.filter(({ resetAt }) => resetAt).sort(byReset) : [];
  const { done } = progress;
  const result = { ...earliest, breaks: outcomes.flatMap(({ breaks }) => breaks), ...(done.length > 0 && { done }) };
  emit(result);
  return result;
}

function spillsOver({ cause }: OutcomeEvent): boolean {
  return cause !== undefined && RESPONSES[cause] === "spill_over";
}

function byReset(one: OutcomeEvent, other: OutcomeEvent): number {
  return Date.parse(one.resetAt ?? "") - Date.parse(other.resetAt ?? "");
}

function writeLaunch({ folder, written }: AccountAttempt & { runtime: "acp" }): string {
  const file = join(folder, "launch.json");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeText(file, `${JSON.stringify(written, null, 2)}\n`);
  return file;
}

/** What reaches an agent on `acp`, and has no way into a plain command. */
function unmet(task: Task, account: Account, options: DispatchOptions): string[] {
  const given = {
    charter: task.charter_path,
    "MCP servers": task.mcp_servers.length,
    "additional folders": task.additional_dirs.length,
    "key command": account.key_command,
    // There always is one: by default, every question is declined.
    "permission policy": true,
    mode: options.mode,
    "file access limit": options.files && options.files !== "write",
  };
  return Object.entries(given).flatMap(([name, value]) => (value ? name : []));
}

async function onAcp(
  { account, launch, row, privateCommand }: AccountAttempt & { runtime: "acp" },
  prompt: string,
  { env, redactor, signal }: TaskContext,
  options: DispatchOptions,
): Promise<OutcomeEvent> {
  const host = await hostFor(launch, row, { ...options, redactor });
  const where = { cwd: launch.worktree, env: { ...env, ...account.env } };
  const stopServing = privateCommand && (await serveKey(privateCommand, where, redactor));
  const cancel = (): void => host.cancel();
  signal.addEventListener("abort", cancel);
  try {
    return signal.aborted ? { type: "outcome", ...cancelled(), breaks: [] } : await host.prompt(prompt);
  } finally {
    signal.removeEventListener("abort", cancel);
    await Promise.all([host.close(), stopServing?.()]);
  }
}

async function onLegacy(
  attempt: AccountAttempt & { runtime: "legacy" },
  prompt: string,
  context: TaskContext,
): Promise<OutcomeEvent> {
  const { signal, redactor, emit } = context;
  const result = signal.aborted ? cancelled() : redactor.json(await runLegacy(attempt, prompt, context));
  const { cause, message = "", resetAt } = result;
  if (cause) emit({ type: "error", class: cause, message, resetAt });
  return { type: "outcome", ...result, breaks: cause ? [cause] : [] };
}
