import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { packagePath } from "../files/package-path.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import { bestEffort } from "../wire/best-effort.ts";
import type { FileForm } from "./form.ts";

/** With less to read, a thread takes longer to start and warm up than it saves. */
const LEAST_BYTES = 2 * 2 ** 20;

/** Reads the forms of a run's files on another core. That is about half of the work, and needs none of the run's secrets. */
export class FormThread {
  readonly #forms = new Map<string, Promise<FileForm | undefined>>();
  /** In the order of the files, which is that of the answers. */
  readonly #waiting: ((form: FileForm | undefined) => void)[] = [];
  readonly #worker: Worker | undefined;

  constructor(given: readonly string[], agents: readonly AgentFacts[]) {
    const { files, bytes } = readableAhead(given);
    if (bytes < LEAST_BYTES || availableParallelism() < 2) return;
    const threads = process.getBuiltinModule("node:worker_threads");
    // The caller's own flags, such as a loader's, are not for this thread.
    const options = { workerData: { files, agents }, execArgv: [], env: {} };
    this.#worker = bestEffort(() => new threads.Worker(packagePath("dist/bin/form-worker.cjs"), options))?.value;
    if (!this.#worker) return;
    for (const file of files) this.#forms.set(file, new Promise((resolve) => this.#waiting.push(resolve)));
    this.#worker.on("message", (form) => this.#waiting.shift()?.(form)).on("error", () => this.close());
  }

  /** Gives nothing if the caller must read the file itself, which is also how it learns what is wrong with one. */
  formOf(file: string): Promise<FileForm | undefined> | undefined {
    return this.#forms.get(file);
  }

  close(): void {
    for (const answer of this.#waiting.splice(0)) answer(undefined);
    this.#worker?.terminate();
  }
}

/** A pipe can be read only once, and a file with two names may be rewritten under the first before its second is due. */
function readableAhead(given: readonly string[]): { files: string[]; bytes: number } {
  const seen = new Set<string>();
  const files: string[] = [];
  let bytes = 0;
  for (const file of given) {
    const stats = bestEffort(() => statSync(file))?.value;
    if (!stats?.isFile() || seen.has(`${stats.dev} ${stats.ino}`)) continue;
    seen.add(`${stats.dev} ${stats.ino}`);
    files.push(file);
    bytes += stats.size;
  }
  return { files, bytes };
}
