import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { readText } from "../files/read.ts";
import { writeText } from "../files/write.ts";
import type { HostEvent } from "../host/events.ts";
import { Host } from "../host/host.ts";
import { folder, type HostOptions } from "../host/options.ts";
import { Redactor } from "../redact/redactor.ts";
import { InputError } from "../wire/input-error.ts";
import { inheritable, keyCheck, withoutKeys } from "./keys.ts";
import type { LaunchRow, Rows } from "./launch-facts.ts";
import { type Launch, readLaunch, refuseKeys } from "./launch-file.ts";
import { learnVariables } from "./launch-secrets.ts";

/** The host's options that a launch file leaves open. `env` is what the agent would inherit, before the providers' variables are taken out. */
export type LaunchOptions = Omit<
  HostOptions,
  "argv" | "cwd" | "additionalDirectories" | "mcpServers" | "sessionMeta" | "checkProcesses"
>;

/** Makes the host for a launch file, after the row's `prepare` step. Run it on the prompt that comes with it. */
export async function prepareLaunch(
  file: string,
  rows: Rows,
  options: LaunchOptions = {},
): Promise<{ host: Host; prompt: string }> {
  const launch = readLaunch(file);
  const row = rows(launch.provider);
  const { launch: facts, keys } = row;
  refuseKeys(launch, keys, options.env ?? process.env, file);
  if (facts && Object.hasOwn(facts.legacyOnly, launch.auth_kind)) {
    const reason = facts.legacyOnly[launch.auth_kind];
    throw new InputError(`${launch.provider}:${launch.auth_kind} is legacy_only: ${reason}. Use dispatch.`, { file });
  }
  const prompt = readPrompt(launch.prompt_path);
  return { host: await hostFor(launch, row, options), prompt };
}

/** Runs the row's `prepare` step, and makes the host for a launch that has been checked. */
export async function hostFor(launch: Launch, row: LaunchRow, options: LaunchOptions): Promise<Host> {
  const { dialect, launch: facts, keys, pinnedAdapter } = row;
  const { env: inherited = process.env, redactor = new Redactor() } = options;
  for (const variables of [inherited, launch.env]) learnVariables(redactor, variables, keys);
  redactor.json({ mcpServers: launch.mcp_servers });
  const worktree = folder(launch.worktree);
  const env = { ...inheritable(inherited, keys, facts?.acp?.inherits?.[launch.auth_kind]), ...launch.env };
  const argv = await facts?.acp?.prepare(launch, {
    makeFolder(path, files = {}) {
      // The agent starts in the worktree, and reads a relative path from there.
      const made = resolve(worktree, path);
      if (!mkdirSync(made, { recursive: true, mode: 0o700 })) return;
      for (const [name, text] of Object.entries(files)) writeText(join(made, name), text);
    },
    async orPinned(program) {
      const [given, ...args] = launch.argv;
      const isOnPath = (env.PATH ?? "").split(delimiter).some((place) => existsSync(join(place, program)));
      return given === program && !isOnPath ? [...(await pinnedAdapter()), ...args] : launch.argv;
    },
  });
  const ids = { taskId: launch.task_id, sessionId: launch.session_id };
  const onEvent = (event: HostEvent): void =>
    options.onEvent?.(event.type === "session_start" ? { ...event, ...ids } : event);
  return new Host({
    ...options,
    argv: argv ?? launch.argv,
    cwd: worktree,
    additionalDirectories: launch.additional_dirs,
    mcpServers: launch.mcp_servers,
    sessionMeta: launch.session_meta,
    dialect: options.dialect ?? dialect,
    env: withoutKeys(env, keys),
    checkProcesses: keyCheck(keys),
    redactor,
    onEvent,
  });
}

/** The text of a prompt file, however its lines were saved. */
export function readPrompt(file: string): string {
  const text = readText(file).replaceAll("\r\n", "\n").trim();
  if (!text) throw new InputError("this file is empty. Write the text that the agent is to get.", { file });
  return text;
}
