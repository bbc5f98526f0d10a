import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ScratchFolder } from "../../live/scratch-folder.ts";
import type { LiveEntry } from "../../live/transcript.ts";
import { watchRun, workspaceIn } from "./run-folder.ts";

/** A scratch folder for one run of a host. */
export interface Workspace {
  /** Holds the other two, and has room for the run's own files. */
  folder: string;
  /** Where the host works. */
  cwd: string;
  /** An executable that takes no arguments and starts the agent. */
  agent: string;
  /** What the agents that were given `--run` with this folder have sent and received. */
  entries(): LiveEntry[];
  remove(): void;
}

/** Makes a workspace. `agentArgv` gives the agent's command line. */
export function makeWorkspace(agentArgv: (place: { folder: string; cwd: string }) => readonly string[]): Workspace {
  const scratch = new ScratchFolder();
  const folder = scratch.path;
  const cwd = workspaceIn(folder);
  const agent = join(folder, process.platform === "win32" ? "agent.cmd" : "agent");
  const remove = (): void => scratch.remove();
  try {
    mkdirSync(cwd);
    writeFileSync(agent, launcher(agentArgv({ folder, cwd })), { mode: 0o755 });
    return { folder, cwd, agent, entries: watchRun(folder), remove };
  } catch (error) {
    remove();
    throw error;
  }
}

function launcher(argv: readonly string[]): string {
  if (process.platform === "win32") return `@${argv.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ")}\r\n`;
  return `#!/bin/sh\nexec ${argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")}\n`;
}
