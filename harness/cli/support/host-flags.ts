import type { DispatchEvent } from "../../dispatch/events.ts";
import { redactEvent } from "../../host/event-redactor.ts";
import type { HostOptions } from "../../host/options.ts";
import { watchCancelFile } from "../../live/cancel-file.ts";
import { askerFor } from "./ask.ts";
import { type FlagValues, numberFlag, UsageError } from "./command.ts";
import { eventPrinter } from "./event-printer.ts";
import type { Output } from "./output.ts";

/** The flags that `run` and `dispatch` share. */
export const HOST_FLAGS = {
  mode: { value: "ID", help: "Put the session in this mode" },
  permission: { choices: ["allow", "deny"], help: "Answer every permission (default: ask on a terminal, else deny)" },
  answer: { value: "FIELD=VALUE", multiple: true, help: "Fill this field of the agent's forms" },
  files: {
    choices: ["none", "read", "ask", "write"],
    help: "File access inside the folders (default: ask before a write)",
  },
  terminals: { help: "Offer terminals; each command needs permission" },
  protocol: { choices: ["1", "2"], help: "The version to ask for (default: 1, then 2 if the agent needs it)" },
  heal: { value: "N", help: "Attempts after a failure that may pass, such as a crash; 0 turns it off (default: 3)" },
  backoff: { duration: { bare: "ms" }, help: "The wait before the first attempt; it doubles (default: 1s)" },
  "continue-prompt": { value: "TEXT", help: "What to send after such a failure, once tools have run" },
  stall: { duration: { bare: "ms", leastMs: 1 }, help: "The silence that counts as a stall (default: 10m)" },
  linger: {
    duration: { bare: "ms" },
    help: "How long to listen for late text after a turn or a load (default: 300ms)",
  },
  "cancel-file": { value: "FILE", help: "Cancel the turn, as Ctrl-C does, each time that this file grows" },
  json: { help: "Print one event a line" },
} as const;

/** Each of these is a piece of a longer text, which was redacted as a whole. */
const STREAMED = ["text", "thought", "history", "output"];

/** The host's options that those flags set. */
export function hostOptionsOf(
  flags: FlagValues<typeof HOST_FLAGS>,
  output: Output,
): Omit<Partial<HostOptions>, "onEvent"> & { onEvent(event: DispatchEvent): void } {
  const { redactor } = output;
  const print = eventPrinter(output);
  const show = flags.json ? (event: DispatchEvent) => output.answer(`${JSON.stringify(event)}\n`) : print;
  return {
    redactor,
    onEvent: (event) => show(STREAMED.includes(event.type) ? event : redactEvent(redactor, event)),
    onLog: (text) => print({ type: "output", stream: "stderr", text }),
    mode: flags.mode,
    ask: askerFor(flags.permission, new Map(flags.answer?.map(fieldAndValue)), output),
    files: flags.files,
    terminals: flags.terminals,
    protocol: flags.protocol && (Number(flags.protocol) as 1 | 2),
    heal: numberFlag("heal", flags.heal),
    backoffMs: flags.backoff?.ms,
    continuePrompt: flags["continue-prompt"],
    stallMs: flags.stall?.ms,
    lingerMs: flags.linger?.ms,
  };
}

/**
 * Ctrl-C cancels, and so does a cancel file. A second Ctrl-C that follows within moments, SIGTERM or SIGHUP stops
 * without waiting for the agent.
 */
export function obeySignals(work: { cancel(): void; close(): Promise<void> }, cancelFile?: string): void {
  if (cancelFile) watchCancelFile(cancelFile, () => work.cancel());
  let lastInterrupt = Number.NEGATIVE_INFINITY;
  process.on("SIGINT", () => {
    const since = performance.now() - lastInterrupt;
    lastInterrupt = performance.now();
    // One Ctrl-C arrives twice under a launcher that forwards it, such as npx.
    if (since > 200 && since < 5000) void work.close();
    else work.cancel();
  });
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => void work.close());
}

function fieldAndValue(text: string): [string, string] {
  const [, field, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (field === undefined) throw new UsageError(`--answer takes FIELD=VALUE, not ${JSON.stringify(text)}.`);
  return [field, value as string];
}
