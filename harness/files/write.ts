import { createHash } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { InputError } from "../wire/input-error.ts";
import { readChunks, systemCause } from "./read.ts";

const BATCH = 2 ** 18;

/** Writes a whole file, and any missing folders. If it is interrupted, the file is either old or new. */
export function writeText(file: string, text: string): void {
  writing(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, text, { fsync: false });
  });
}

/** The same for text that `produce` hands over in pieces. Other content is replaced only if `replace` says so. */
export function writeNewFile(file: string, replace: boolean, produce: (write: (text: string) => void) => void): void {
  if (existsSync(file) && !statSync(file).isFile())
    throw new InputError("this is not a regular file. Choose another path.", { file });
  const draft = `${file}.${process.pid}.tmp`;
  const descriptor = writing(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    return openSync(draft, "w");
  });
  try {
    let batch = "";
    const flush = (): void => writing(file, () => writeFileSync(descriptor, batch));
    produce((text) => {
      batch += text;
      if (batch.length < BATCH) return;
      flush();
      batch = "";
    });
    flush();
    if (!replace && existsSync(file) && digest(file) !== digest(draft)) {
      throw new InputError("this file exists, with other content. Choose another name, or add --force.", { file });
    }
    writing(file, () => renameSync(draft, file));
  } finally {
    closeSync(descriptor);
    rmSync(draft, { force: true });
  }
}

function digest(file: string): string {
  const hash = createHash("sha256");
  for (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest("hex");
}

function writing<Result>(file: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw new InputError(`cannot write it: ${systemCause(error)}. Choose another path.`, { file });
  }
}
