import { PassThrough, Readable, Writable } from "node:stream";
import type { MatchLevel } from "../recording/format.ts";
import type { EffectPolicy } from "./effects.ts";
import { Inbox } from "./inbox.ts";
import { play } from "./play.ts";
import { Player, type Position } from "./player.ts";
import type { Script } from "./script.ts";
import type { Verdict } from "./verdict.ts";

/** An agent's stdio as byte streams: `ndJsonStream(writable, readable)` in the SDK. */
export interface AgentStreams {
  writable: WritableStream<Uint8Array>;
  readable: ReadableStream<Uint8Array>;
}

/** One agent "process" inside this one. */
export interface InProcessAgent extends AgentStreams {
  player: Player;
  /** Closes its input, lets it judge what it has been sent, and gives its verdict. */
  finish(): Promise<Verdict>;
}

export interface InProcessOptions {
  match?: MatchLevel | undefined;
  effects?: EffectPolicy | undefined;
  from?: Position | undefined;
}

/** Plays the agent's side of `script` in this process. An `exit` step ends `readable`. */
export function replayStreams(script: Script, options: InProcessOptions = {}): InProcessAgent {
  const player = new Player(script, { ...options, side: "agent", folder: process.cwd() });
  const [input, output] = [new PassThrough(), new PassThrough()];
  // A host that cancels its reader destroys these, which only means that it has gone.
  output.on("error", () => {});
  const played = play(player, { inbox: new Inbox(input), output }).finally(() => output.end());
  // `finish` reports the fault.
  played.catch(() => {});
  return {
    player,
    writable: Writable.toWeb(input) as WritableStream<Uint8Array>,
    readable: Readable.toWeb(output) as ReadableStream<Uint8Array>,
    async finish() {
      await new Promise(setImmediate);
      player.giveUp("the test ended");
      input.destroy();
      output.destroy();
      await played;
      return player.verdict;
    },
  };
}
