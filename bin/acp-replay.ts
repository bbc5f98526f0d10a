#!/usr/bin/env node
import { bundleFor } from "../harness/cli/support/bundles.ts";
import { COMMANDS, overview } from "../harness/cli/support/overview.ts";

interface Bundle {
  default(args: string[]): Promise<void>;
}

const [name = "", ...args] = process.argv.slice(2);

if (Object.hasOwn(COMMANDS, name)) {
  // Each command is a bundle of its own beside this file, which is built as CommonJS. Only the one asked for is loaded.
  // The bundler would take a template here for a pattern of files to include.
  const file = ["./", bundleFor(name, args)].join("");
  const bundle: Promise<Bundle> = file.endsWith(".cjs") ? Promise.resolve(require(file)) : import(file);
  bundle.then(({ default: main }) => main(args));
} else {
  process.exitCode = overview(name);
}
