import { spawn } from "node:child_process";
import { processInfo } from "./process-table.ts";

// `read` returns when our end of the pipe closes, which the system does however we die.
const TREE_SCRIPT = `
read _
for signal in TERM KILL; do
  kill -s $signal -- "-$1" $(grep -lsaF "$2=" /proc/[0-9]*/environ | cut -d/ -f3)
  [ $signal = KILL ] || sleep 1
done`;

// A pid can be given anew once its process has ended, so it counts only together with its start time.
const CHILD_SCRIPT = `
started() {
  if [ -e /proc/self/stat ]; then read -r stat < /proc/$1/stat && set -- \${stat##*) } && now=\${20}
  else now=$(ps -o lstart= -p $1); fi
}
first=$2
[ -n "$first" ] || { started $1 && first=$now; }
read _
started $1 && [ -n "$now" ] && [ "$now" = "$first" ] && kill -s KILL $1
[ -z "$3" ] || rm -f -- "$3"`;

type Dismiss = () => Promise<void>;

/**
 * Starts a shell that ends the process group `group`, and whatever carries the variable `mark`, if this process dies
 * first. No handler of ours runs after SIGKILL. Returns the function that dismisses it.
 */
export function startWatchdog(group: number, mark: string): Dismiss {
  return watch(TREE_SCRIPT, [String(group), mark]);
}

/**
 * The same for one child that has just been started: it alone gets SIGKILL, at once. `litter` is the absolute path of
 * a file to remove then.
 */
export function watchChild(pid: number, litter = ""): Dismiss {
  return watch(CHILD_SCRIPT, [String(pid), String(processInfo(pid)?.started ?? ""), litter]);
}

function watch(script: string, args: string[]): Dismiss {
  if (process.platform === "win32") return async () => {};
  const shell = spawn("/bin/sh", ["-c", script, "acp-replay-watchdog", ...args], {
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
