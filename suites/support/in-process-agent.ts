import { type MockInstance, vi } from "vitest";
import { channelPair } from "../../harness/live/channel.ts";
import { Endpoint } from "../../harness/live/endpoint.ts";
import * as channels from "../../harness/live/open-channel.ts";
import { ScratchFolder } from "../../harness/live/scratch-folder.ts";
import { Player } from "../../harness/replay/player/player.ts";
import { play } from "../../harness/replay/run/play.ts";
import { prepareWorkspace } from "../../harness/replay/run/prepare-workspace.ts";

const { openChannel } = channels;
const openers = new Map();
let spy: MockInstance | undefined;

/** Until the result is called, a command that starts with `name` starts no program: `open` makes its channel. */
export function standIn(name, open) {
  openers.set(name, open);
  spy ??= vi
    .spyOn(channels, "openChannel")
    .mockImplementation(async (argv, options) => (openers.get(argv[0]) ?? openChannel)(argv, options));
  return () => {
    openers.delete(name);
    if (openers.size > 0) return;
    spy.mockRestore();
    spy = undefined;
  };
}

/** As `stageAgent` with an exact match, but played in this process, for a test in which the process is not the point. */
export function stageInProcess(script, { allowEffects = false } = {}) {
  const scratch = new ScratchFolder();
  const cwd = scratch.add("workspace");
  prepareWorkspace(cwd, script, "agent", allowEffects);
  const effects = allowEffects ? "allow" : { inside: () => cwd };
  const players = [];
  const withdraw = standIn(scratch.path, () => {
    const from = players.at(-1)?.position;
    const player = new Player(script, { side: "agent", folder: cwd, match: "exact", effects, from });
    players.push(player);
    const [host, agent] = channelPair();
    const played = play(player, new Endpoint(agent, "agent")).finally(() => agent.close());
    async function close() {
      host.output.end();
      const ending = await played;
      await host.close();
      return { code: ending?.exit ?? (player.verdict.status === "consumed" ? 0 : 1), byItself: true };
    }
    return { ...host, close };
  });
  return {
    agent: scratch.path,
    argv: [scratch.path],
    cwd,
    verdict: () => (players.find(({ verdict }) => verdict.status === "mismatch") ?? players.at(-1))?.verdict,
    remove() {
      withdraw();
      scratch.remove();
    },
  };
}
