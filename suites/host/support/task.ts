import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { dispatch } from "../../../harness/entries/host.ts";
import { ownCommand, scratch } from "../../support/index.ts";
import { listening } from "./play.ts";

export const KEY = `sk-ant-api03-${"madeUp42".repeat(5)}`;

/** Writes a task, with its prompt and a charter that it may name, in a folder that is also its worktree. */
export function taskFile(accounts, more = {}) {
  const folder = scratch();
  writeFileSync(join(folder, "prompt.md"), "Fix the build\n");
  writeFileSync(join(folder, "charter.md"), "Be brief\n");
  const task = { task_id: "task-1", worktree: ".", prompt_path: "prompt.md", acp_runtime: {}, accounts, ...more };
  writeFileSync(join(folder, "task.json"), JSON.stringify(task));
  return join(folder, "task.json");
}

export const subscription = (line) => ({ provider: "claude", auth_kind: "oauth", legacy_argv: ["sh", "-c", line] });
export const limited = (epoch) => subscription(`echo 'Claude AI usage limit reached|${epoch}'; exit 1`);
export const apiKey = (acp_argv, key_command = "pass show model") => ({
  provider: "claude",
  auth_kind: "api_key",
  key_command,
  acp_argv,
});
export const builtIn = (name) => ownCommand("agent", name);

/** Dispatches a task, with its own folder for the state. */
export async function run(file, { onEvent, ...more } = {}) {
  const { options, ...heard } = listening(onEvent);
  return { ...heard, outcome: await dispatch(file, { ...options, state: dirname(file), ...more }) };
}

/** The files under a folder that hold this text. One that a running agent removes meanwhile holds nothing. */
export function filesWith(text, cwd) {
  return globSync("**", { cwd, dot: true, absolute: true, followSymbolicLinks: false }).filter((file) => {
    try {
      return readFileSync(file).includes(text);
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
      return false;
    }
  });
}
