import { spawn } from "node:child_process";

// `read` returns when our end of the pipe closes, which the system does however we die.
const SCRIPT = `
read _
for signal in TERM KILL; do
  kill -s $signal -- "-$1" $(grep -lsaF "$2=" /proc/[0-9]*/environ | cut -d/ -f3)
  [ $signal = KILL ] || sleep 1
done`;

/**
 * Starts a shell that ends the process group `group`, and whatever carries the variable `mark`, if this process dies
 * first. No handler of ours runs after SIGKILL. Returns the function that dismisses it.
 */
export function startWatchdog(group: number, mark: string): () => Promise<void> {
  if (process.platform === "win32") return async () => {};
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "acp-replay-watchdog", String(group), mark], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const gone = new Promise<void>((resolve) => shell.once("exit", () => resolve()).once("error", () => resolve()));
  shell.unref();
  return () => {
    shell.ref();
    shell.kill("SIGKILL");
    return gone;
  };
}
