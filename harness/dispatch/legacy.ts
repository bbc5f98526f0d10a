import { classifyOutput } from "../classify/classify.ts";
import type { TurnResult } from "../classify/result.ts";
import { cancelled } from "../host/failure.ts";
import { aborted, within } from "../live/deadline.ts";
import { spawnTree } from "../live/process-tree.ts";
import { describeExit } from "../wire/entry.ts";
import { PlainOutput } from "./plain-output.ts";
import type { AccountAttempt, TaskContext } from "./plan.ts";

const CANCEL_GRACE_MS = 5000;

/** Runs an account's plain command as it is, with the prompt on its stdin. If it fails, the dialect reads its output. */
export async function runLegacy(
  { argv, env: own, row }: AccountAttempt & { runtime: "legacy" },
  prompt: string,
  { task, env, clock, signal, redactor, emit }: TaskContext,
): Promise<TurnResult> {
  const tree = await spawnTree(argv, { cwd: task.worktree, env: { ...env, ...own } });
  const onLine = (stream: "stdout" | "stderr", text: string): void => emit({ type: "output", stream, text });
  // Stdout is the user's result.
  const stdout = new PlainOutput(tree.stdout, redactor, "answer", (text) => onLine("stdout", text));
  const stderr = new PlainOutput(tree.stderr, redactor, "all", (text) => onLine("stderr", text));
  tree.stdin.end(`${prompt}\n`);
  const finished = await Promise.race([tree.exited, aborted(signal)]);
  if (!finished) {
    tree.signal("SIGINT");
    await within(CANCEL_GRACE_MS, tree.exited, clock);
  }
  // `stop` would wait for the exit, and a command that runs through sudo cannot be ended.
  await tree.end();
  await tree.readToEnd();
  stdout.end();
  stderr.end();
  if (!finished) return cancelled();
  const evidence = { line: 0, source: "process", rule: `exit code ${finished.code}` } as const;
  if (finished.code === 0) return { outcome: "completed", evidence };
  // The two streams have no order between them, so each is read alone.
  const read = (tail: string): TurnResult => classifyOutput(tail, { dialect: row.dialect, now: () => clock.now() });
  // Redaction may take a word that tells the cause, and a raw tail may start inside a secret.
  const readings = [stderr, stdout].map(({ rawTail, tail }) => ({ ...read(rawTail), message: read(tail).message }));
  const message = `The command ${describeExit(finished)}.\n${readings.find((one) => one.message)?.message ?? ""}`;
  const unexplained = {
    outcome: "break",
    cause: finished.signal ? "crash" : "unknown",
    message: message.trim(),
    evidence,
  } as const;
  return readings.find(({ cause }) => cause !== "unknown") ?? unexplained;
}
