import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll } from "vitest";
import { packagePath } from "../../harness/files/package-path.ts";

/**
 * The command line of a test program as one CommonJS file, which Node starts much faster than several modules. It is
 * for a program that a file starts hundreds of times. Call it at the top of the file.
 */
export function bundled(program) {
  const folder = mkdtempSync(join(tmpdir(), "acp-replay-test-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const outfile = join(folder, `${basename(program, ".mjs")}.cjs`);
  buildSync({ entryPoints: [packagePath(program)], outfile, bundle: true, platform: "node" });
  return [process.execPath, outfile];
}
