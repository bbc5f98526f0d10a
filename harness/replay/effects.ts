import { isAbsolute, relative, resolve, sep } from "node:path";
import { InputError, type Place } from "../wire/input-error.ts";
import { asObject } from "../wire/json.ts";
import type { Message } from "../wire/message.ts";

/** Whether a script may have the host write files and run commands: anywhere, nowhere, or inside one folder. */
export type EffectPolicy = "allow" | "refuse" | { inside(): string };

const EFFECTS = new Map<unknown, string>([
  ["fs/write_text_file", "writes a file"],
  ["terminal/create", "runs a command"],
]);

/** Whether `path` is `folder` or lies below it. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Throws if `message` would make the host change something that the policy protects. `cwd` is the host's folder. */
export function refuseEffect(message: Message, policy: EffectPolicy, place: Place, cwd?: string): void {
  const effect = EFFECTS.get(message.method);
  if (!effect || policy === "allow") return;
  const params = asObject(message.params);
  const paths = [cwd, params.path, params.cwd].filter((path) => path != null);
  const isSafe = (folder: string): boolean =>
    cwd !== undefined && paths.every((path) => typeof path === "string" && isInside(resolve(cwd, path), folder));
  if (policy !== "refuse" && isSafe(policy.inside())) return;
  const where = policy === "refuse" ? "in the host's own folder" : "outside the scratch workspace";
  throw new InputError(
    `this step ${effect} ${where}. If you trust the script, add --allow-effects (in a test, allowEffects).`,
    place,
  );
}
