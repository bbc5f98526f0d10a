import { dirname, resolve } from "node:path";
import * as z from "zod";
import { readJson } from "../files/read.ts";
import { REDACTED } from "../redact/mark.ts";
import { InputError } from "../wire/input-error.ts";
import { isObject, type Json, type JsonObject } from "../wire/json.ts";
import { checkShape } from "../wire/shape.ts";
import { holdsKey, type KeyRules, keysIn, mayHoldKey } from "./keys.ts";

const object: z.ZodType<JsonObject> = z.record(z.string(), z.json());

const schema = z.strictObject({
  task_id: z.string(),
  session_id: z.string(),
  provider: z.string(),
  auth_kind: z.string(),
  worktree: z.string(),
  additional_dirs: z.array(z.string()),
  charter_path: z.string().nullable(),
  prompt_path: z.string(),
  runtime: z.literal("acp"),
  argv: z.array(z.string()).min(1),
  env: z.record(z.string(), z.string()),
  session_meta: object,
  mcp_servers: z.array(object),
});

/** What launch.json holds. */
export type Launch = z.infer<typeof schema>;

/** Reads a launch file. Its relative paths start at its own folder. */
export function readLaunch(file: string): Launch {
  const advice = `A launch file has exactly ${Object.keys(schema.shape).join(", ")}.`;
  const launch = checkShape(schema, readJson(file), advice, { file });
  const gap = pathTo(launch, (value) => value.includes(REDACTED));
  if (gap) {
    const cause = `${gap.join(".")} held a secret, which dispatch does not write.`;
    throw new InputError(`${cause} Put a value in the place of ${REDACTED}, or dispatch the task again.`, { file });
  }
  const from = (path: string): string => resolve(dirname(file), path);
  return {
    ...launch,
    worktree: from(launch.worktree),
    additional_dirs: launch.additional_dirs.map(from),
    charter_path: launch.charter_path && from(launch.charter_path),
    prompt_path: from(launch.prompt_path),
  };
}

/** Refuses a launch that holds a model key anywhere. The error says where, and never what. */
export function refuseKeys(launch: Launch, rules: KeyRules, env: NodeJS.ProcessEnv, file: string): void {
  const known = keysIn(env, rules);
  const found = pathTo(launch, (value, path, name) => {
    // An MCP server may need a key of its own, so there a name alone proves nothing.
    const holds = path[0] === "mcp_servers" ? holdsKey : mayHoldKey;
    const [, assigned = name, text = value] = /^(?:--)?([\w-]+)=(.*)$/s.exec(value) ?? [];
    const isKey = holds(name, value, rules) || holds(assigned.replaceAll("-", "_"), text, rules);
    return isKey || known.some((key) => value.includes(key));
  });
  if (!found) return;
  const cause = `${found.join(".")} holds a model key, which may be in neither a launch file nor the agent's environment.`;
  throw new InputError(`${cause} Remove it, and give the agent a command that prints the key.`, { file });
}

/** The path to the first string that passes `test`. For a field's name, it is the path to the object that has it. */
function pathTo(
  value: Json | undefined,
  test: (text: string, path: string[], name: string) => boolean,
  path: string[] = [],
  name = "",
): string[] | undefined {
  if (typeof value === "string") return test(value, path, name) ? path : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const found = test(key, path, "") ? path : pathTo(child, test, [...path, key], nameOf(value, key));
    if (found) return found;
  }
  return undefined;
}

/** What a value is called: its key, the `name` beside it, or the flag before it in a command line. */
function nameOf(parent: Json, key: string): string {
  if (isObject(parent)) return key === "value" && typeof parent.name === "string" ? parent.name : key;
  return /^--([\w-]+)$/.exec(String((parent as Json[])[Number(key) - 1]))?.[1]?.replaceAll("-", "_") ?? "";
}
