import { profileOf } from "../../wire/remote-url.ts";

/**
 * The file in dist/bin/ that runs a command line. The common uses of `record`, `agent` and `verify` have
 * small bundles that leave out the rest (see tools/build.mjs).
 */
export function bundleFor(name: string, args: readonly string[]): string {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const has = (pattern: RegExp): boolean => own.some((arg) => pattern.test(arg));
  if (name === "record") return has(/^--listen/) || args.some((arg) => profileOf([arg])) ? "record-remote" : name;
  if (name === "verify") return has(/^--(?:host|agent|ceilings|baseline|junit)/) ? name : "verify-files";
  if (name !== "agent" || has(/^(?:--listen|check\/)/)) return name;
  if (has(/^--as(?:=|$)/)) return "agent-stand-in";
  return has(/^--pace/) ? name : "agent-script";
}
