import { type Source, textSource } from "../harness/recording/source.ts";
import { formatRecording } from "../harness/recording/steps.ts";
import { ANTIGRAVITY } from "./antigravity/index.ts";
import { BASICS } from "./basics.ts";
import type { BuiltIn } from "./built-in.ts";
import { HEAVY } from "./heavy/index.ts";
import { MODE_SCRIPTS } from "./modes.ts";
import { SELF_HEAL_SCRIPTS } from "./self-heal.ts";
import { TEXT_BREAK_SCRIPTS } from "./text-breaks.ts";
import { USAGE_LIMIT_SCRIPTS } from "./usage-limit.ts";

/** Every scripted agent, by name. */
export const BUILT_INS: Readonly<Record<string, BuiltIn>> = {
  ...BASICS,
  ...MODE_SCRIPTS,
  ...USAGE_LIMIT_SCRIPTS,
  ...SELF_HEAL_SCRIPTS,
  ...TEXT_BREAK_SCRIPTS,
  ...ANTIGRAVITY,
  ...HEAVY,
};

/** The lines of the built-in script called `name`, if there is one. */
export function builtInSource(name: string): Source | undefined {
  const found = Object.hasOwn(BUILT_INS, name) ? BUILT_INS[name] : undefined;
  return found && textSource(formatRecording(found.script()), name);
}
