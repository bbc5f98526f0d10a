import { existsSync } from "node:fs";
import { fileSource } from "../../files/read.ts";
import type { Source } from "../../recording/source.ts";

/** The file that a command line names, or else the built-in script. Those are loaded only then. */
export async function namedSource(name: string, open: (file: string) => Source = fileSource): Promise<Source> {
  return existsSync(name) ? open(name) : (await import("./built-ins.ts")).builtIn(name);
}
