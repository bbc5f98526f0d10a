import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { InputError } from "../wire/input-error.ts";
import { systemCause } from "./read.ts";

/** Writes a whole file, and any missing folders. If it is interrupted, the file is either old or new. */
export function writeText(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, text, { fsync: false });
  } catch (error) {
    throw new InputError(`cannot write it: ${systemCause(error)}. Choose another path.`, { file });
  }
}
