import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { ownCommand, packagePath } from "../../harness/files/package-path.ts";

export { call } from "./call.ts";
export { ownCommand, packagePath };

/** Runs the built command. It never throws: look at `exitCode`, `stdout` and `stderr`. */
export function cli(args, options = {}) {
  const [node, ...rest] = ownCommand(...args);
  return execa(node, rest, { reject: false, stripFinalNewline: false, ...options });
}

/** An empty folder that goes when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "acp-replay-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A path in the outside corpus of captures and transcripts. Guard its tests with `describe.skipIf(!hasCorpus)`. */
export function corpus(...parts) {
  return resolve(packagePath("../shared"), ...parts);
}

export const hasCorpus = existsSync(corpus("captures"));
