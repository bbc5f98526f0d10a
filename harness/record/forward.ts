import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import type { Readable } from "node:stream";
import { InputError } from "../wire/input-error.ts";
import { systemCause } from "../wire/system-cause.ts";

export type StreamName = "host" | "agent" | "stderr";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;
/** A terminal sends these to the whole group, and an agent may take a second Ctrl-C to mean more than the first. */
const FROM_KEYBOARD = ["SIGINT", "SIGQUIT"];
/** How long to listen on after the agent's exit, when a child of its own still holds its output open. */
const LAST_WORDS_MS = 200;

/** Starts the agent in this process's group, so that whatever ends the group ends both. */
export async function startAgent(argv: string[], stdio: "pipe" | "inherit"): Promise<ChildProcess> {
  const [program = "", ...args] = argv;
  try {
    const agent =
      process.platform === "win32" ? loadWindows().spawnOnWindows(argv, stdio) : spawn(program, args, { stdio });
    if (agent.pid === undefined) await once(agent, "spawn");
    return agent;
  } catch (error) {
    throw new InputError(
      `cannot start the agent ${JSON.stringify(program)}: ${systemCause(error)}. Check the command after --.`,
    );
  }
}

/** It is a bundle of its own, so that no other system pays for it. */
function loadWindows(): typeof import("../live/process-windows.ts") {
  return createRequire(import.meta.url)("../../dist/bin/process-windows.cjs");
}

/** Waits for an agent that has this process's terminal, and passes it the signals that the terminal does not. */
export async function waitInTerminal(agent: ChildProcess): Promise<void> {
  for (const signal of SIGNALS) process.on(signal, () => FROM_KEYBOARD.includes(signal) || agent.kill(signal));
  await once(agent, "exit");
}

/**
 * Passes bytes and signals between this process's stdio and the agent until it ends. `tap` sees each chunk first.
 * The host sees nothing before `ready`. Says whether the end was the agent's own, and not the host tidying up.
 */
export async function forward(
  agent: ChildProcessWithoutNullStreams,
  tap: (stream: StreamName, chunk: Buffer) => void,
  ready: Promise<void>,
): Promise<boolean> {
  process.stdout.cork();
  const flowing = ready.then(() => process.stdout.uncork());
  // The host has signalled the agent, or has gone.
  let wasStopped = false;
  process.stdin.on("data", (chunk: Buffer) => tap("host", chunk)).pipe(agent.stdin);
  process.stdin.on("error", () => agent.stdin.end());
  agent.stdout.on("data", (chunk: Buffer) => tap("agent", chunk)).pipe(process.stdout);
  agent.stderr.on("data", (chunk: Buffer) => tap("stderr", chunk)).pipe(process.stderr);
  // Each side meets the same closed pipe that it would have met without us.
  agent.stdin.on("error", () => process.stdin.destroy());
  process.stderr.on("error", () => agent.stderr.resume());
  process.stdout.on("error", () => {
    wasStopped = true;
    agent.stdout.destroy();
  });
  agent.stdout.on("end", () => setTimeout(() => flowing.then(() => process.stdout.end()), LAST_WORDS_MS).unref());
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      wasStopped = true;
      if (!agent.kill(signal)) process.exit(process.exitCode);
    });
  }
  await once(agent, "exit");
  const isOwn = !wasStopped && !(process.stdin.readableEnded && !agent.exitCode);
  await Promise.all([drained(agent.stdout), drained(agent.stderr)]);
  process.stdin.destroy();
  return isOwn;
}

function drained(output: Readable): Promise<void> {
  if (output.closed) return Promise.resolve();
  return new Promise((resolve) => {
    // A paused stream is waiting for a slow host, not for the agent. The poll before an immediate reads what is left.
    const timer = setInterval(() => {
      const before = chunks;
      setImmediate(() => (output.isPaused() || chunks > before ? undefined : output.destroy()));
    }, LAST_WORDS_MS);
    let chunks = 0;
    output.on("data", () => chunks++);
    output.once("close", () => resolve(clearInterval(timer)));
  });
}
