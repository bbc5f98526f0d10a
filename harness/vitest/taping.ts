import { statSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { ownCommand } from "../files/package-path.ts";
import { openConversation } from "../files/read.ts";
import { writeText } from "../files/write.ts";
import { type ProcessTree, spawnTree } from "../processes/tree.ts";
import { Connection } from "../protocol/connection.ts";
import { normalise } from "../recording/normalise.ts";
import { formatRecording } from "../recording/steps.ts";
import { anchorTemplate } from "../replay/host-process.ts";
import { type AgentStreams, webStreams } from "../replay/in-process.ts";
import { makeWorkspace, type Workspace } from "../replay/workspace.ts";
import { AGENTS } from "../vendors/agents.ts";
import type { Entry } from "../wire/entry.ts";
import { InputError } from "../wire/input-error.ts";
import type { Replay } from "./replay.ts";

/** A recorder's file is current once the wire has been quiet for 250 ms. */
const QUIET_MS = 400;
/** How many such spells a conversation that looks unfinished is given to reach the file. */
const MAX_SPELLS = 10;

/** A test's agent that is a real one behind `record`. The user's file is written only when the test has passed. */
export class Taping implements Replay {
  readonly command: string;
  readonly args: string[];
  readonly executable: string;
  readonly cwd: string;
  readonly #file: string;
  readonly #workspace: Workspace;
  readonly #trees: Promise<ProcessTree>[] = [];

  constructor(file: string, agent: readonly string[]) {
    const recorder = ({ folder }: { folder: string }): [string, ...string[]] =>
      ownCommand("record", "--append", "-o", tapeIn(folder), "--", ...anchorTemplate(agent));
    this.#file = file;
    this.#workspace = makeWorkspace(recorder);
    [this.command, ...this.args] = recorder(this.#workspace);
    this.executable = this.#workspace.agent;
    this.cwd = this.#workspace.cwd;
  }

  streams(): AgentStreams {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const started = this.#endAgent().then(async () => {
      const tree = await spawnTree([this.command, ...this.args]);
      input.pipe(tree.stdin);
      tree.stdout.pipe(output);
      tree.stderr.pipe(process.stderr, { end: false });
      return tree;
    });
    started.catch(() => output.end());
    this.#trees.push(started);
    return webStreams(input, output);
  }

  // Matchers are synchronous. The recorder is another process, so it goes on writing while this one is blocked.
  entries(): Entry[] {
    const tape = tapeIn(this.#workspace.folder);
    const changedAt = (): number | undefined => statSync(tape, { throwIfNoEntry: false })?.mtimeMs;
    let entries: Entry[] = [];
    for (let spell = 0; spell < MAX_SPELLS; spell++) {
      const before = changedAt();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, QUIET_MS);
      if (!statSync(tape, { throwIfNoEntry: false })?.size) continue;
      entries = [...openConversation(tape, { exact: true }).entries];
      if (changedAt() === before && isAtRest(entries)) break;
    }
    return entries;
  }

  async finish({ failed = false } = {}): Promise<void> {
    try {
      await this.#endAgent();
      if (failed) return;
      const entries = this.entries();
      if (!entries.some((entry) => entry.kind === "message" && entry.from === "agent")) {
        throw new InputError(
          "nothing was recorded, since no agent answered. Check the `agent` command, and that the host starts it.",
          { file: this.#file },
        );
      }
      writeText(this.#file, formatRecording(normalise(entries, { agents: AGENTS })));
    } finally {
      this.#workspace.remove();
    }
  }

  async #endAgent(): Promise<void> {
    const tree = await this.#trees.pop();
    tree?.stdin.end();
    await tree?.end();
  }
}

function tapeIn(folder: string): string {
  return join(folder, "tape.acp.jsonl");
}

/** Whether every request has its answer and every turn its end. */
function isAtRest(entries: Entry[]): boolean {
  const connection = new Connection();
  for (const entry of entries) {
    if (entry.kind === "message") connection.observe(entry.from, entry.message);
    else if (entry.kind === "exit" || entry.kind === "restart") connection.restart();
  }
  return entries.length > 0 && connection.open.host.size === 0 && connection.openTurns().length === 0;
}
