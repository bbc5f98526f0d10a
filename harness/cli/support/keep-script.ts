import { existsSync, realpathSync } from "node:fs";
import { UsageError } from "./command.ts";

/** Refuses an output file that is the script itself. */
export function keepScript(script: string, flag: string, output: string | undefined): void {
  if (!output || !existsSync(output) || !existsSync(script) || realpathSync(output) !== realpathSync(script)) return;
  throw new UsageError(`${output} is the script, and would be overwritten. Give ${flag} another file.`);
}
