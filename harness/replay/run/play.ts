import type { Writable } from "node:stream";
import type { Line } from "../../wire/lines.ts";
import type { Player } from "../player/player.ts";
import type { Inbox } from "./inbox.ts";

/** The player's end of a connection. */
export interface Wire {
  inbox: Inbox;
  output: Writable;
  stderr?(text: string): void;
  /** Called before anything is written, and whenever the player starts to wait. */
  beforeWrite?(): void;
  /** These two see the conversation in the order in which the player had it. */
  sent?(bytes: Buffer): void;
  received?(line: Line): void;
}

/** The step that ended this process's part, if one did. */
export type ProcessEndStep = { exit: number } | { restart: true } | undefined;

const BATCH_BYTES = 64 * 1024;
/** The pause that lets a reader see two writes as two, and the most that one line's pauses add up to. */
const PIECE_PAUSE_MS = 60;
const PIECES_MS = 250;
/** A script whose input was piped in whole plays out its short waits. A long one ends with its host. */
const WAIT_AFTER_CLOSE_MS = 3000;

/** Runs a player over streams. Each write is awaited, so a slow reader holds it back. */
export async function play(player: Player, wire: Wire): Promise<ProcessEndStep> {
  const { inbox } = wire;
  const batch: Buffer[] = [];
  let batched = 0;
  let broken = false;

  function queue(bytes: Buffer): void {
    wire.sent?.(bytes);
    batch.push(bytes);
    batched += bytes.length;
  }

  async function flush(): Promise<void> {
    const bytes = batch.length === 1 ? (batch[0] as Buffer) : Buffer.concat(batch);
    batch.length = batched = 0;
    wire.beforeWrite?.();
    if (bytes.length === 0 || broken) return;
    broken = Boolean(await new Promise<unknown>((written) => wire.output.write(bytes, written)));
  }

  function deliver(): boolean {
    const line = inbox.take();
    if (line === undefined) return false;
    wire.received?.(line);
    player.receive(line);
    return true;
  }

  async function pause(ms: number): Promise<void> {
    const until = performance.now() + ms;
    for (let left = ms; left > 0 && !player.stopped; left = until - performance.now()) {
      if (inbox.closed && left > WAIT_AFTER_CLOSE_MS) player.peerEnded();
      // Past the last step that matters, the peer may end us at any time, so an extra message is judged at once.
      else if (player.verdict.status === "consumed" && deliver()) wire.beforeWrite?.();
      else await inbox.stir(left);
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
      if (inbox.closed) player.peerEnded();
      else if (!(await inbox.stir(player.timeoutMs))) player.timeOut();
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
      else if ("stderr" in action) wire.stderr?.(action.stderr);
      else return action;
    }
  }
}
