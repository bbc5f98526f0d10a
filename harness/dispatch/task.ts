import { dirname, resolve } from "node:path";
import { join } from "shlex";
import * as z from "zod";
import { readJson } from "../files/read.ts";
import { folder } from "../host/options.ts";
import { checkShape } from "../wire/shape.ts";

const argv = z.array(z.string()).min(1);
const object = z.record(z.string(), z.json());

const accountSchema = z.strictObject({
  provider: z.string().min(1),
  auth_kind: z.string().min(1),
  key_command: z.union([z.string(), argv.transform(join)]).nullish(),
  legacy_argv: z.array(z.string()).nullish(),
  acp_argv: argv.optional(),
  env: z.record(z.string(), z.string()).default({}),
  features: object.default({}),
});

const schema = z.strictObject({
  task_id: z.string(),
  worktree: z.string(),
  prompt_path: z.string(),
  acp_runtime: z.record(z.string().regex(/^[^:]+:[^:]+$/), z.boolean()).nullish(),
  accounts: z.array(accountSchema).min(1),
  additional_dirs: z.array(z.string()).default([]),
  charter_path: z.string().nullish(),
  mcp_servers: z.array(object).default([]),
});

export type Task = z.infer<typeof schema>;
export type Account = Task["accounts"][number];

const ADVICE =
  'A task file is {"task_id","worktree","prompt_path","acp_runtime":{"PROVIDER:AUTH_KIND":true|false},' +
  '"accounts":[{"provider","auth_kind","key_command","legacy_argv"}]}.';

/** Reads a task file. Its relative paths start at its own folder. */
export function readTask(file: string): Task {
  const task = checkShape(schema, readJson(file), ADVICE, { file });
  const from = (path: string): string => resolve(dirname(file), path);
  return {
    ...task,
    worktree: folder(from(task.worktree)),
    prompt_path: from(task.prompt_path),
    additional_dirs: task.additional_dirs.map(from).map(folder),
    charter_path: task.charter_path && from(task.charter_path),
  };
}
