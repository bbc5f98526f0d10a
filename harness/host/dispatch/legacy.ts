import { classifyOutput } from "../../dialect/classify.ts";
import type { AcpDialect } from "../../dialect/dialect.ts";
import type { TurnResult } from "../../dialect/result.ts";
import { spawnTree } from "../../processes/tree.ts";
import { type Line, LineSplitter, OVERSIZE } from "../../wire/lines.ts";
import { aborted, atMost, type Clock } from "../clock.ts";
import { cancelled } from "../failure.ts";

interface LegacyRun {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  prompt: string;
  dialect: AcpDialect;
  clock: Clock;
  signal: AbortSignal;
  onLine(stream: "stdout" | "stderr", text: string): void;
}

const CANCEL_GRACE_MS = 5000;
const DRAIN_MS = 1000;
const TAIL_LENGTH = 8000;

/** Runs an account's plain command as it is, with the prompt on its stdin. If it fails, the dialect reads its output. */
export async function runLegacy({
  argv,
  prompt,
  dialect,
  clock,
  signal,
  onLine,
  ...where
}: LegacyRun): Promise<TurnResult> {
  const tree = await spawnTree(argv, where);
  const tails = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    const splitter = new LineSplitter();
    const take = (lines: Line[]): void => {
      for (const line of lines) {
        const text = line === OVERSIZE ? "(a line past the size limit)" : line.toString();
        tails[stream] = `${tails[stream]}${text}\n`.slice(-TAIL_LENGTH);
        onLine(stream, text);
      }
    };
    tree[stream].on("data", (chunk: Buffer) => take(splitter.push(chunk))).on("end", () => take(splitter.end()));
  }
  tree.stdin.end(`${prompt}\n`);
  const finished = await Promise.race([tree.exited, aborted(signal)]);
  if (!finished) {
    tree.signal("SIGINT");
    await atMost(CANCEL_GRACE_MS, tree.exited, clock);
  }
  await tree.end();
  await atMost(DRAIN_MS, tree.closed);
  if (!finished) return cancelled();
  const evidence = { line: 0, source: "process", rule: `exit code ${finished.code}` } as const;
  if (finished.code === 0) return { outcome: "completed", evidence };
  // The two streams have no order between them, so each is read alone.
  const readings = [tails.stderr, tails.stdout].map((tail) =>
    classifyOutput(tail, { dialect, now: () => clock.now() }),
  );
  const message = `The command exited with code ${finished.code}.\n${readings.find((one) => one.message)?.message ?? ""}`;
  const unexplained = {
    outcome: "break",
    cause: finished.signal ? "crash" : "unknown",
    message: message.trim(),
    evidence,
  } as const;
  return readings.find(({ cause }) => cause !== "unknown") ?? unexplained;
}
