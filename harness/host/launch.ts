import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { readText } from "../files/read.ts";
import { writeText } from "../files/write.ts";
import { InputError } from "../wire/input-error.ts";
import type { HostEvent } from "./events.ts";
import { Host } from "./host.ts";
import type { Rows } from "./launch-facts.ts";
import { readLaunch, refuseKeys } from "./launch-file.ts";
import { folder, type HostOptions } from "./options.ts";

/** The host's options that a launch file leaves open. `env` is what the agent would inherit, before keys are taken out. */
export type LaunchOptions = Omit<
  HostOptions,
  "argv" | "cwd" | "additionalDirectories" | "mcpServers" | "sessionMeta" | "keys"
>;

/** Makes the host for a launch file, after the row's `prepare` step. Run it on the prompt that comes with it. */
export async function prepareLaunch(
  file: string,
  rows: Rows,
  options: LaunchOptions = {},
): Promise<{ host: Host; prompt: string }> {
  const launch = readLaunch(file);
  const { dialect, launch: facts, keys, pinnedAdapter } = rows(launch.provider);
  const inherited = options.env ?? process.env;
  refuseKeys(launch, keys, inherited, file);
  if (facts && Object.hasOwn(facts.legacyOnly, launch.auth_kind)) {
    const reason = facts.legacyOnly[launch.auth_kind];
    throw new InputError(`${launch.provider}:${launch.auth_kind} is legacy_only: ${reason}. Use dispatch.`, { file });
  }
  const prompt = readPrompt(launch.prompt_path);
  const worktree = folder(launch.worktree);
  const env = { ...inherited, ...launch.env };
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
  const host = new Host({
    ...options,
    argv: argv ?? launch.argv,
    cwd: worktree,
    additionalDirectories: launch.additional_dirs,
    mcpServers: launch.mcp_servers,
    sessionMeta: launch.session_meta,
    dialect: options.dialect ?? dialect,
    env,
    keys,
    onEvent,
  });
  return { host, prompt };
}

/** The text of a prompt file, however its lines were saved. */
export function readPrompt(file: string): string {
  const text = readText(file).replaceAll("\r\n", "\n").trim();
  if (!text) throw new InputError("this file is empty. Write the text that the agent is to get.", { file });
  return text;
}
