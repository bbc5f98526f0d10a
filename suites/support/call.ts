import { createRequire } from "node:module";
import { format } from "node:util";
import pLimit from "p-limit";
import { vi } from "vitest";
import { bundleFor } from "../../harness/cli/support/bundles.ts";
import { packagePath } from "../../harness/files/package-path.ts";

// A process has one folder and one exit code.
const oneAtATime = pLimit(1);
const load = (file) => (file.endsWith(".cjs") ? createRequire(import.meta.url)(file) : import(file));

/**
 * Calls the built command in this process, which spares loading it again for each run. Use `cli` where the process is
 * the point: its stdin, environment, signals or end. Do not use it in a concurrent test.
 */
export function call([name, ...args], { cwd = process.cwd() } = {}) {
  return oneAtATime(async () => {
    const { default: main } = await load(packagePath(`dist/bin/${bundleFor(name, args)}`));
    const printed = { stdout: "", stderr: "" };
    const into =
      (stream) =>
      (...values) => {
        printed[stream] += `${format(...values)}\n`;
      };
    const spies = [
      vi.spyOn(console, "log").mockImplementation(into("stdout")),
      vi.spyOn(console, "error").mockImplementation(into("stderr")),
      // A command's handlers for crashes and signals must not take over the worker's.
      ...["on", "once"].map((method) => vi.spyOn(process, method).mockReturnThis()),
      vi.spyOn(process.stdout, "on").mockReturnThis(),
      ...["stdout", "stderr"].map((stream) =>
        vi.spyOn(process[stream], "write").mockImplementation((text) => {
          printed[stream] += text;
          return true;
        }),
      ),
    ];
    const home = process.cwd();
    try {
      process.chdir(cwd);
      await main(args);
      return { ...printed, exitCode: process.exitCode ?? 0, cwd };
    } finally {
      process.exitCode = undefined;
      process.chdir(home);
      for (const spy of spies) spy.mockRestore();
    }
  });
}
