import { constants } from "node:os";
import type { AgentFacts } from "../recording/volatile.ts";
import { printable } from "../report/printable.ts";
import { InputError } from "../wire/input-error.ts";
import { systemCause } from "../wire/system-cause.ts";
import { Backlog } from "./backlog.ts";
import { type Ending, forward, startAgent } from "./forward.ts";
import { Output } from "./output.ts";

export interface RecordOptions {
  argv: string[];
  path: string;
  raw: boolean;
  force: boolean;
  append: boolean;
  /** Each chunk is saved before it is passed on. */
  sync: boolean;
  masks: string[] | undefined;
  agents: readonly AgentFacts[];
}

/** What a file holds until there is something to record, so that it opens after any kill. */
const BLANK = { recording: '{"acpReplay":1,"source":"recorded"}\n', capture: '{"from":"stderr","line":""}\n' };
/** These are the disk's fault, not the command line's, so the conversation goes on without its file. */
const DISK_FAULTS = ["ENOSPC", "EDQUOT", "EFBIG", "EIO"];

/** Stands between this process's stdio and an agent, writes what passes, and ends as the agent did. */
export async function record({ argv, path, raw, force, append, agents, ...given }: RecordOptions): Promise<number> {
  const continuation = append ? await (await import("./append.ts")).continuationOf(path, raw) : undefined;
  const patterns = given.masks ?? continuation?.masks;
  const masks = patterns && (await import("../recording/masks.ts")).compileMasks(patterns);
  if (given.sync) await import("./recorder.ts");
  const agent = await startAgent(argv);
  let output = continuation?.output;
  const backlog = new Backlog(given.sync, (error) => {
    report(
      `cannot write ${output?.path ?? path}: ${systemCause(error)}. The recording stops here; the conversation goes on.`,
    );
  });
  // An agent that fails before its first word, as after a typing mistake, must not cost the user a good recording.
  let awaitsReplacing = force;
  const replace = (): void => {
    awaitsReplacing = false;
    try {
      output?.replace(path);
    } catch (error) {
      report(`cannot replace ${path}: ${systemCause(error)}. This run is recorded in ${output?.path}`);
    }
  };
  const ended = forward(agent, (channel, chunk) => {
    if (awaitsReplacing && channel === "agent") replace();
    backlog.add(channel, chunk);
  });
  try {
    if (!output) {
      output = Output.create(path, force);
      output.save(raw ? BLANK.capture : BLANK.recording);
    }
    if (output.path !== path && !force) report(`${path} is taken, so this run is recorded in ${output.path}`);
  } catch (error) {
    if (!DISK_FAULTS.includes((error as NodeJS.ErrnoException).code ?? "")) {
      agent.kill("SIGKILL");
      throw new InputError(`cannot write it: ${systemCause(error)}. Choose another path with -o.`, { file: path });
    }
    backlog.fail(error);
  }
  // The recorder is most of the code, and loads while the agent starts.
  await backlog.attach(async () => {
    const { Recorder } = await import("./recorder.ts");
    const onOversize = (): void => report("a line past the size limit was passed on, but is not in the recording.");
    return new Recorder(output as Output, {
      raw,
      agents,
      masks,
      header: { masks: patterns },
      continuation,
      onOversize,
    });
  });
  const ending = await ended;
  const code = ending.code ?? 128 + constants.signals[ending.signal ?? "SIGKILL"];
  backlog.end(isOwnEnding(ending) ? code : undefined);
  if (awaitsReplacing && code === 0) replace();
  if (awaitsReplacing && output && output.path !== path)
    report(`the agent failed before it answered, so ${path} is kept. This run is recorded in ${output.path}`);
  if (ending.signal) dieOf(ending.signal);
  return code;
}

/** Whether the agent's end is part of the conversation, and not just the host tidying up. */
function isOwnEnding({ code, wasStopped, hadEndOfInput }: Ending): boolean {
  return !wasStopped && !(hadEndOfInput && !code);
}

/** Once everything has been passed on. */
function dieOf(signal: NodeJS.Signals): void {
  process.once("exit", () => {
    // Without a listener, this signal would open Node's debugger.
    if (signal !== "SIGUSR1") process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

function report(message: string): void {
  process.stderr.write(`acp-replay: ${printable(message)}\n`);
}
