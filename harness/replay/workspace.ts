import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isInside } from "./effects.ts";
import { workspaceIn } from "./run-folder.ts";

/** A scratch folder for one run of a host. */
export interface Workspace {
  /** Holds the other two, and has room for the run's own files. */
  folder: string;
  /** Where the host works. */
  cwd: string;
  /** An executable that takes no arguments and starts the agent. */
  agent: string;
  remove(): void;
}

/**
 * Makes a workspace. `agentArgv` gives the agent's command line. `files` are by path from `cwd`; one with no text
 * gets only its folder, and one that would fall outside is left out.
 */
export function makeWorkspace(
  agentArgv: (place: { folder: string; cwd: string }) => readonly string[],
  files: Record<string, string | undefined> = {},
): Workspace {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "acp-replay-")));
  const cwd = workspaceIn(folder);
  const agent = join(folder, process.platform === "win32" ? "agent.cmd" : "agent");
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    mkdirSync(cwd);
    writeFileSync(agent, launcher(agentArgv({ folder, cwd })), { mode: 0o755 });
    fillWorkspace(cwd, files);
  } catch (error) {
    remove();
    throw error;
  }
  return { folder, cwd, agent, remove };
}

export function fillWorkspace(cwd: string, files: Record<string, string | undefined>): void {
  for (const [name, text] of Object.entries(files)) {
    const path = resolve(cwd, name);
    if (path === cwd || !isInside(path, cwd)) continue;
    mkdirSync(dirname(path), { recursive: true });
    if (text !== undefined) writeFileSync(path, text);
  }
}

function launcher(argv: readonly string[]): string {
  if (process.platform === "win32") return `@${argv.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ")}\r\n`;
  return `#!/bin/sh\nexec ${argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")}\n`;
}
