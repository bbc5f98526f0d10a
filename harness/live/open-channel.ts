// Apart from channel.ts, so that `agent`, which starts no program, does not load what starts one.
import { describeExit } from "../wire/entry.ts";
import type { Channel } from "./channel.ts";
import { type Exit, spawnTree, type TreeOptions } from "./process-tree.ts";

/** Opens a channel to the agent that a user's command names. */
export async function openChannel(argv: readonly string[], options?: TreeOptions): Promise<Channel> {
  const tree = await spawnTree(argv, options);
  return { input: tree.stdout, output: tree.stdin, process: tree, close: (how) => tree.stop(how) };
}

/** How the other side of a channel went, given the exit of its process if it had one. */
export function describeLeaving(exit: Exit | undefined): string {
  return exit ? describeExit(exit) : "closed the connection";
}
