import { closeSync, mkdirSync, openSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../wire/input-error.ts";
import { systemCause } from "../wire/system-cause.ts";
import { readChunks } from "./read.ts";

const BATCH = 2 ** 18;

/** Writes a whole file, and any missing folders. If it is interrupted, the file is either old or new. */
export function writeText(file: string, text: string): void {
  writePieces(file, true, (write) => write(text));
}

/** The same for text that `produce` hands over in pieces. Other content is replaced only if `replace` says so. */
export function writePieces(file: string, replace: boolean, produce: (write: (text: string) => void) => void): void {
  const existing = writing(file, () => statSync(file, { throwIfNoEntry: false }));
  // A device or a pipe, such as /dev/stdout, is written to and never replaced.
  if (existing && !existing.isFile()) {
    fill(file, () => openSync(file, "w"), produce);
    return;
  }
  const target = existing ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  writing(file, () => mkdirSync(dirname(target), { recursive: true }));
  try {
    fill(file, () => openSync(draft, "w", existing?.mode), produce);
    if (existing && !replace && digest(target) !== digest(draft)) {
      throw new InputError("this file exists, with other content. Choose another name, or add --force.", { file });
    }
    writing(file, () => renameSync(draft, target));
  } finally {
    rmSync(draft, { force: true });
  }
}

function fill(file: string, open: () => number, produce: (write: (text: string) => void) => void): void {
  const descriptor = writing(file, open);
  let batch = "";
  const flush = (): void => {
    writing(file, () => writeFileSync(descriptor, batch));
    batch = "";
  };
  try {
    produce((text) => {
      batch += text;
      if (batch.length >= BATCH) flush();
    });
    flush();
  } finally {
    closeSync(descriptor);
  }
}

function digest(file: string): string {
  // Loaded only here, because every command imports this file, and `record` and `agent` must start quickly.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  for (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest("hex");
}

/** Takes one step of writing `file`, and turns its failure into advice. */
export function writing<Result>(file: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    const advice = new InputError(`cannot write it: ${systemCause(error)}. Choose another path.`, { file });
    throw Object.assign(advice, { cause: error });
  }
}
