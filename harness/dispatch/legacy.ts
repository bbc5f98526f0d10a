import { classifyOutput } from "../classify/classify.ts";
import type { AcpDialect } from "../classify/dialect.ts";
import type { TurnResult } from "../classify/result.ts";
import { cancelled } from "../host/failure.ts";
import { aborted, type Clock, within } from "../live/deadline.ts";
import { spawnTree } from "../live/process-tree.ts";
import type { Redactor } from "../redact/redactor.ts";
import { describeExit } from "../wire/entry.ts";
import { PlainOutput } from "./plain-output.ts";

interface LegacyRun {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  prompt: string;
  dialect: AcpDialect;
  clock: Clock;
  signal: AbortSignal;
  redactor: Redactor;
  /** Gets each line, redacted. */
  onLine(stream: "stdout" | "stderr", text: string): void;
}

const CANCEL_GRACE_MS = 5000;

/** Runs an account's plain command as it is, with the prompt on its stdin. If it fails, the dialect reads its output. */
export async function runLegacy({
  argv,
  prompt,
  dialect,
  clock,
  signal,
  redactor,
  onLine,
  ...where
}: LegacyRun): Promise<TurnResult> {
  const tree = await spawnTree(argv, where);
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
  const read = (tail: string): TurnResult => classifyOutput(tail, { dialect, now: () => clock.now() });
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
