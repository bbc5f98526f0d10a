import type { Endpoint } from "../../live/endpoint.ts";
import type { Player } from "../player/player.ts";

export interface PlayHooks {
  stderr?(text: string): void;
  /** Called before anything is written, and whenever the player starts to wait. */
  beforeWrite?(): void;
}

/** The step that ended this process's part, if one did. */
export type ProcessEndStep = { exit: number } | { restart: true } | undefined;

const BATCH_BYTES = 64 * 1024;
/** The pause that lets a reader see two writes as two, and the most that one line's pauses add up to. */
const PIECE_PAUSE_MS = 60;
const PIECES_MS = 250;
/** A script whose input was piped in whole plays out its short waits. A long one ends with its host. */
const WAIT_AFTER_CLOSE_MS = 3000;

/** Runs a player on an endpoint. Each write is awaited, so a slow reader holds it back. */
export async function play(player: Player, endpoint: Endpoint, hooks: PlayHooks = {}): Promise<ProcessEndStep> {
  const batch: Buffer[] = [];
  let batched = 0;
  let broken = false;

  function queue(bytes: Buffer): void {
    endpoint.note(bytes);
    batch.push(bytes);
    batched += bytes.length;
  }

  async function flush(): Promise<void> {
    const bytes = batch.length === 1 ? (batch[0] as Buffer) : Buffer.concat(batch);
    batch.length = batched = 0;
    hooks.beforeWrite?.();
    if (bytes.length === 0 || broken) return;
    broken = Boolean(await new Promise<unknown>((written) => endpoint.channel.output.write(bytes, written)));
  }

  function deliver(): boolean {
    const line = endpoint.take();
    if (line === undefined) return false;
    player.receive(line);
    return true;
  }

  async function pause(ms: number): Promise<void> {
    const until = performance.now() + ms;
    for (let left = ms; left > 0 && !player.stopped; left = until - performance.now()) {
      if (endpoint.closed && left > WAIT_AFTER_CLOSE_MS) player.peerEnded();
      // Past the last step that matters, the peer may end us at any time, so an extra message is judged at once.
      else if (player.verdict.status === "consumed" && deliver()) hooks.beforeWrite?.();
      else await endpoint.stir(left);
    }
  }

  for (;;) {
    if (broken && player.side === "agent") player.peerEnded();
    const action = player.next();
    if (Buffer.isBuffer(action)) {
      queue(action);
      if (batched >= BATCH_BYTES) await flush();
    } else if (action === undefined) {
      if (!player.stopped && deliver()) continue;
      const wrote = batched > 0;
      await flush();
      if (player.stopped) return undefined;
      if (wrote || deliver()) continue;
      if (endpoint.closed) player.peerEnded();
      else if (!(await endpoint.stir(player.timeoutMs))) player.timeOut();
    } else {
      await flush();
      if (Array.isArray(action)) {
        const gap = Math.min(PIECE_PAUSE_MS, PIECES_MS / action.length);
        for (const [index, piece] of action.entries()) {
          if (index > 0 && gap >= 1) await pause(gap);
          queue(piece);
          await flush();
        }
      } else if ("wait" in action) await pause(action.wait);
      else if ("stderr" in action) hooks.stderr?.(action.stderr);
      else return action;
    }
  }
}
