import { profileOf } from "../../wire/remote-url.ts";
import READERS from "./single-file-commands.json" with { type: "json" };

/**
 * The file in dist/bin/ that runs a command line. The common uses of the commands that start often have CommonJS files
 * that leave out the rest (see tools/build.mjs).
 */
export function bundleFor(name: string, args: readonly string[]): string {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const has = (pattern: RegExp): boolean => own.some((arg) => pattern.test(arg));
  const [lean, whole] = [`${name}.cjs`, `${name}.mjs`];
  if (READERS.includes(name)) return lean;
  if (name === "record") return has(/^--listen/) || args.some((arg) => profileOf([arg])) ? whole : lean;
  if (name === "verify") return has(/^--(?:host|agent|ceilings|baseline|junit)/) ? whole : lean;
  if (name !== "agent" || has(/^(?:--listen|check\/)/)) return whole;
  if (has(/^--as(?:=|$)/)) return "agent-stand-in.cjs";
  return has(/^--pace/) ? whole : "agent-script.cjs";
}
