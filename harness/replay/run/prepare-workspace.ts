import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Side } from "../../wire/message.ts";
import { isInside, isSettingsFile, refusal } from "../player/effects.ts";
import { Player } from "../player/player.ts";
import type { Script } from "../script/script.ts";
import { factsOf, type ScriptFacts } from "./script-facts.ts";

/**
 * Readies the scratch workspace `cwd` for playing `side` of a script: it gets the files that the script reads, except
 * those that lie outside it. A step that is not allowed is refused here, before any program starts.
 */
export function prepareWorkspace(cwd: string, script: Script, side: Side, allowEffects = false): ScriptFacts {
  // A player judges its steps as it reads them.
  if (!allowEffects) new Player(script, { side, folder: cwd, effects: { inside: () => cwd } });
  const facts = factsOf(script, cwd);
  for (const [name, { text, place }] of facts.files) {
    const path = resolve(cwd, name);
    if (path === cwd || !isInside(path, cwd)) continue;
    if (!allowEffects && isSettingsFile(path, cwd))
      throw refusal("puts a hidden file in the workspace, which may name commands to run", place);
    mkdirSync(dirname(path), { recursive: true });
    if (text !== undefined) writeFileSync(path, text);
  }
  return facts;
}
