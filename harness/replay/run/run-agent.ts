import { spawnTree } from "../../live/process-tree.ts";
import type { MatchLevel } from "../../recording/format.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { Player } from "../player/player.ts";
import type { Verdict } from "../player/verdict.ts";
import type { Script } from "../script/script.ts";
import { anchorTemplate } from "./host-process.ts";
import { Inbox } from "./inbox.ts";
import { type ProcessEndStep, play } from "./play.ts";
import { furnish } from "./prepare-workspace.ts";
import { STDERR_CHARACTERS } from "./stderr-excerpt.ts";
import { type LiveEntry, Transcript, tap } from "./transcript.ts";
import { makeWorkspace } from "./workspace.ts";

export interface AgentRunOptions {
  match?: MatchLevel | undefined;
  /** How long the agent may take over one thing that the script waits for. */
  timeoutMs?: number | undefined;
  /** Let the script name MCP servers for the agent to start. */
  allowEffects?: boolean | undefined;
  redactor?: Redactor | undefined;
  env?: NodeJS.ProcessEnv | undefined;
}

/** What an agent did with a script. Its notifications are not judged here: compare `entries` with the recording. */
export interface AgentRun {
  verdict: Verdict;
  entries: LiveEntry[];
  /** The end of what it logged. Redact it before it is shown. */
  stderr: string;
}

const DEFAULT_TIMEOUT_MS = 60_000;
/** How long an agent gets to exit once its input is closed. */
const EXIT_MS = 2000;

/**
 * Plays the host's side of `script` to a live agent in a scratch workspace. The agent's requests are answered from the
 * script: no file is written and no command is run for it.
 */
export async function runAgent(
  argv: readonly string[],
  script: Script,
  options: AgentRunOptions = {},
): Promise<AgentRun> {
  const { match, env, allowEffects, redactor, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const command = anchorTemplate(argv);
  const { cwd, remove } = makeWorkspace(() => command);
  const transcript = new Transcript();
  let stderr = "";

  async function playProcess(player: Player): Promise<ProcessEndStep> {
    const tree = await spawnTree(command, { cwd, env });
    tree.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_CHARACTERS);
    });
    const inbox = new Inbox(tree.stdout);
    // This also ends an agent that streams for ever or has stopped reading, and a child that holds its output open.
    const deadline = setTimeout(
      () => {
        player.giveUp(`the agent got no further in ${timeoutMs / 1000} s`);
        tree.end(0);
      },
      Math.min(timeoutMs, 2 ** 31 - 1),
    );
    tree.exited.then(() => tree.end(0));
    let seen: Verdict | undefined;
    const beforeWrite = (): void => {
      if (seen !== player.verdict) deadline.refresh();
      seen = player.verdict;
    };
    try {
      const ending = await play(player, { inbox, output: tree.stdin, beforeWrite, ...tap("host", transcript.add) });
      const diedFirst = inbox.closed;
      tree.stdin.end();
      const leaveBy = performance.now() + EXIT_MS;
      while (!inbox.closed && performance.now() < leaveBy) await inbox.stir(leaveBy - performance.now());
      for (let line = inbox.take(); line !== undefined; line = inbox.take()) transcript.add("agent", line);
      await tree.end();
      const { code } = await tree.closed;
      if (diedFirst && stderr) transcript.push({ kind: "stderr", text: stderr, line: 0 });
      if (diedFirst) transcript.push({ kind: "exit", code, line: 0 });
      return ending;
    } finally {
      clearTimeout(deadline);
      await tree.end(0);
    }
  }

  try {
    furnish(cwd, script, "host", allowEffects);
    const effects = allowEffects ? "allow" : "refuse";
    const player = new Player(script, {
      side: "host",
      folder: cwd,
      match,
      timeoutMs,
      effects,
      redactor: redactor && (() => redactor),
    });
    while (await playProcess(player));
    return { verdict: player.verdict, entries: transcript.entries, stderr };
  } finally {
    remove();
  }
}
