import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { BUILT_INS } from "../../scripts-agents/index.ts";
import { fileSource } from "../files/read.ts";
import type { MatchLevel, Recording } from "../recording/format.ts";
import { textSource } from "../recording/source.ts";
import { formatRecording } from "../recording/steps.ts";
import type { AgentStreams } from "../replay/run/in-process.ts";
import type { Entry } from "../wire/entry.ts";
import { InputError } from "../wire/input-error.ts";
import { Playback } from "./playback.ts";
import { RecordingAgent } from "./recording-agent.ts";

export interface ReplayOptions {
  /** How closely the host's messages must match. The default is `intent`. */
  match?: MatchLevel;
  /** Let the script have the host run commands, and write files outside `cwd`. */
  allowEffects?: boolean;
  /** A real agent's command line. With it, a recording that is missing is recorded, except in CI. */
  agent?: readonly string[];
  /** With `agent`: record again although the recording exists. */
  update?: boolean;
}

/** The agent of one test. Give the host either a command or streams. */
export interface Replay {
  /** With `args`: the agent as a program to spawn. If it is spawned again, it goes on where the script stood. */
  readonly command: string;
  readonly args: string[];
  /** The same as one executable that takes no arguments. */
  readonly executable: string;
  /** A scratch folder that holds the files which the script reads. The script may write files here. */
  readonly cwd: string;
  /** The agent in this process: `ndJsonStream(writable, readable)`. Calling it again restarts the agent. */
  streams(): AgentStreams;
  /** The conversation so far. */
  entries(): Entry[];
  /**
   * Cleans up, and throws unless the script was consumed. If it was recording, it saves the file, unless `failed` says
   * that the test has failed. The Vitest fixture calls it for you.
   */
  finish(result?: { failed?: boolean }): Promise<void>;
}

/** Stands in for an agent in a test under any runner. `script` is a file's path, a built-in's name or a built script. */
export function replay(script: string | URL | Recording, options: ReplayOptions = {}): Replay {
  if (typeof script !== "string" && "steps" in script) return new Playback(script, options);
  const file = typeof script === "string" ? script : fileURLToPath(script);
  const { agent, update } = options;
  const exists = existsSync(file);
  const inCi = !["", "0", "false"].includes(process.env.CI ?? "");
  if (agent && !inCi && (update || !exists)) return new RecordingAgent(file, agent);
  if (exists) return new Playback(fileSource(file), options);
  const builtIn = !agent && Object.hasOwn(BUILT_INS, file) ? BUILT_INS[file] : undefined;
  if (builtIn) return new Playback(textSource(formatRecording(builtIn.script()), file), options);
  const advice = agent
    ? "Nothing is recorded in CI: run the test elsewhere, and commit the file."
    : "Check the path, or name a real `agent` to record it.";
  throw new InputError(`there is no such recording. ${advice}`, { file });
}
