import { PassThrough, type Readable, type Writable } from "node:stream";
import { Player, type PlayerOptions } from "../player/player.ts";
import type { Verdict } from "../player/verdict.ts";
import type { Script } from "../script/script.ts";
import { Inbox } from "./inbox.ts";
import { play } from "./play.ts";
import { type Transcript, tap } from "./transcript.ts";

/** An agent's stdio as byte streams: `ndJsonStream(writable, readable)` in the SDK. */
export interface AgentStreams {
  writable: WritableStream<Uint8Array>;
  readable: ReadableStream<Uint8Array>;
}

/** One agent "process" inside this one. */
export interface InProcessAgent extends AgentStreams {
  player: Player;
  stop(why: string): void;
  /** Lets it judge what it has been sent, stops it, and gives its verdict. */
  finish(): Promise<Verdict>;
}

export interface InProcessOptions extends Pick<PlayerOptions, "match" | "effects" | "from"> {
  transcript?: Transcript | undefined;
}

/** Plays the agent's side of `script` in this process. An `exit` step ends `readable`. */
export function replayStreams(script: Script, { transcript, ...options }: InProcessOptions = {}): InProcessAgent {
  const player = new Player(script, { ...options, side: "agent", folder: process.cwd() });
  const [input, output] = [new PassThrough(), new PassThrough()];
  const played = play(player, { inbox: new Inbox(input), output, ...(transcript && tap("agent", transcript.add)) })
    .then((ending) => {
      if (ending && "exit" in ending) transcript?.push({ kind: "exit", code: ending.exit, line: 0 });
    })
    .finally(() => output.end());
  // `finish` reports a fault.
  played.catch(() => {});
  const stop = (why: string): void => {
    player.giveUp(why);
    input.end();
    // A write that the host never reads must not hold the player.
    output.resume();
  };
  return {
    ...webStreams(input, output),
    player,
    stop,
    async finish() {
      await new Promise(setImmediate);
      stop("the test ended");
      await played;
      return player.verdict;
    },
  };
}

/** The web streams for a host, over an agent's two ends. */
export function webStreams(input: Writable, output: Readable): AgentStreams {
  // Node's own adapters throw out of band when the host cancels or the agent ends first, both of which are normal here.
  const end = (): void => void input.end();
  const writable = new WritableStream<Uint8Array>({
    write: (chunk) => new Promise((resolve) => input.write(chunk, () => resolve())),
    close: end,
    abort: end,
  });
  input.on("error", () => {});
  let cancelled = false;
  const readable = new ReadableStream<Uint8Array>({
    start(controller) {
      output.on("end", () => cancelled || controller.close());
      output.on("data", (chunk: Buffer) => {
        if (cancelled) return;
        controller.enqueue(chunk);
        if ((controller.desiredSize ?? 0) <= 0 && !input.writableEnded) output.pause();
      });
    },
    pull: () => void output.resume(),
    cancel() {
      cancelled = true;
      output.resume();
    },
  });
  return { writable, readable };
}
