import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { join as shellLine } from "shlex";
import { InputError } from "../../wire/input-error.ts";
import { keysIn } from "../keys.ts";
import { readPrompt } from "../launch.ts";
import type { AcpLaunch, LaunchRow, Rows } from "../launch-facts.ts";
import { type Launch, refuseKeys } from "../launch-file.ts";
import { checkFeatures, followRoutes } from "../routes.ts";
import { checkSetting, chooseRuntime } from "./runtime.ts";
import type { Account, Task } from "./task.ts";

/** One account's attempt. Its runtime is fixed here, before any attempt runs. */
export type Attempt = { account: Account; row: LaunchRow; reason: string } & (
  | { runtime: "legacy"; argv: string[] }
  /** `script` is a key command that spells its key out. It is kept in a private file that the launch names. */
  | { runtime: "acp"; launch: Launch; folder: string; script: { file: string; text: string } | undefined }
);

interface Context {
  file: string;
  rows: Rows;
  /** The folder under which each attempt's files go. */
  state: string;
  env: NodeJS.ProcessEnv;
}

/** Plans every attempt of a task, so that a mistake in its last account shows before its first has done any work. */
export function planAttempts(task: Task, context: Context): Attempt[] {
  const { file, rows } = context;
  checkSetting(task, rows, file);
  return task.accounts.map((given, index) => {
    const row = rows(given.provider);
    const features = checkFeatures(row.launch?.routes ?? [], given.features, dirname(file), { file });
    const account = { ...given, features } as Account;
    const { runtime, reason } = chooseRuntime(account, row.launch, task.acp_runtime ?? {});
    const lacks = (field: string): InputError =>
      new InputError(`accounts[${index}] runs on ${runtime} (${reason}), so it needs ${field}. Add it.`, { file });
    const acp = runtime === "acp" ? row.launch?.acp : undefined;
    if (!acp) {
      if (!account.legacy_argv?.[0]) throw lacks("legacy_argv");
      return { account, row, reason, runtime: "legacy", argv: account.legacy_argv };
    }
    // With no key of its own, the agent would fall back on whichever login it finds.
    if (!account.key_command && !acp.keyless?.includes(account.auth_kind)) throw lacks("key_command");
    return { account, row, reason, runtime: "acp", ...planLaunch(task, account, row, acp, context) };
  });
}

function planLaunch(
  task: Task,
  account: Account,
  { launch: facts, keys }: LaunchRow,
  acp: AcpLaunch,
  { file, state, env }: Context,
): Pick<Extract<Attempt, { runtime: "acp" }>, "launch" | "folder" | "script"> {
  const { task_id, worktree, additional_dirs, prompt_path, charter_path = null } = task;
  const { provider, auth_kind } = account;
  const session_id = randomUUID();
  const folder = join(state, `acp-replay-${session_id}`);
  const text = account.key_command || undefined;
  const spellsKey =
    text &&
    (/\b(?:echo|printf)\b/.test(text) || keys.shape.test(text) || keysIn(env, keys).some((key) => text.includes(key)));
  const script = spellsKey ? { file: join(folder, "key-command.sh"), text } : undefined;
  const inputs = {
    charter: charter_path ? readPrompt(charter_path) : undefined,
    additional_dirs: additional_dirs.length > 0 ? additional_dirs : undefined,
    key_command: script ? shellLine(["sh", script.file]) : text,
  };
  const routed = followRoutes(facts?.routes ?? [], inputs, account.features);
  const built = acp.build({ authKind: auth_kind, folder, ...routed });
  const launch = {
    ...{ task_id, session_id, provider, auth_kind, worktree, additional_dirs, charter_path, prompt_path },
    runtime: "acp",
    argv: account.acp_argv ?? built.argv,
    env: { ...built.env, ...account.env },
    session_meta: built.session_meta,
    mcp_servers: [...built.mcp_servers, ...task.mcp_servers],
  } as Launch;
  refuseKeys(launch, keys, env, file);
  return { launch, folder, script };
}
