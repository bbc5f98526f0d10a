import { existsSync } from "node:fs";
import { ownStdio } from "../live/channel.ts";
import { Endpoint } from "../live/endpoint.ts";
import { MATCH_LEVELS } from "../recording/format.ts";
import { ANSWER_RULES } from "../replay/player/match.ts";
import { Player } from "../replay/player/player.ts";
import { unplayable, type Verdict } from "../replay/player/verdict.ts";
import { play } from "../replay/run/play.ts";
import { effectsIn, joinRun, processStatuses } from "../replay/run/run-folder.ts";
import { statusFile } from "../replay/run/status-file.ts";
import { printable } from "../report/printable.ts";
import { InputError } from "../wire/input-error.ts";
import { command, numberFlag, UsageError } from "./support/command.ts";
import { guardOutput } from "./support/guard-output.ts";
import { namedSource } from "./support/named-source.ts";
import type { Output } from "./support/output.ts";

export default command({
  usage: ["agent SCRIPT [--match exact|intent|method] [--verdict FILE] [--allow-effects]", "agent --list"],
  about:
    "Be the agent: play a recording, a capture, a script or a built-in to the host on stdin and stdout.\n" +
    "It exits 0 if the host followed the script to its end, and 1 if not.",
  examples: ["agent recordings/hello.acp.jsonl --verdict verdict.json"],
  options: {
    match: { choices: MATCH_LEVELS, help: "How closely the host's messages must match (default: intent)" },
    verdict: { value: "FILE", help: "Keep the verdict in this file, current before each reply" },
    "allow-effects": { help: "Let the script have the host write files and run commands" },
    answers: { choices: ANSWER_RULES, help: "Which answers to a permission request will do (default: recorded)" },
    timeout: { value: "SECONDS", help: "Give up on a host that is quiet this long (default: by what is awaited)" },
    run: { value: "FOLDER", help: "Keep the position here, so that a restarted agent goes on from it" },
    list: { help: "List the built-in scripts" },
    json: { help: "With --list: print JSON" },
  },
  async run({ options, operands, output }) {
    if (options.list) return (await import("./support/built-ins.ts")).listBuiltIns(output, options.json);
    const [name, ...extra] = operands;
    if (name === undefined || extra.length > 0)
      throw new UsageError("agent takes one SCRIPT: a file or a built-in's name.");
    if (options.verdict !== undefined) guardOutput(options.verdict, [name]);
    if (name.startsWith("check/") && !existsSync(name)) {
      const { serveCheck } = await import("../conformance/of-host/standalone.ts");
      return serveCheck(name.slice("check/".length), {
        verdict: options.verdict,
        allowEffects: options["allow-effects"],
        redactor: output.redactor,
        tell: (text) => output.warnRendered(text),
      });
    }
    const { run, match, answers } = options;
    const seconds = numberFlag("timeout", options.timeout);
    const effects = options["allow-effects"] ? "allow" : effectsIn(run);
    const writeVerdict = options.verdict === undefined ? undefined : statusFile(options.verdict);
    try {
      const script = await namedSource(name);
      const from = run ? processStatuses(run).at(-1)?.position : undefined;
      const player = new Player(script, {
        side: "agent",
        folder: process.cwd(),
        match,
        answers,
        effects,
        timeoutMs: seconds && seconds * 1000,
        from,
        redactor: () => output.redactor,
      });
      return await serve(player, output, writeVerdict, run);
    } catch (error) {
      // Otherwise the file would still hold an earlier run's verdict.
      if (error instanceof InputError) writeVerdict?.(unplayable(output.redactor.text(error.message)));
      throw error;
    }
  },
});

async function serve(
  player: Player,
  output: Output,
  writeVerdict?: (verdict: Verdict) => void,
  run?: string,
): Promise<number> {
  const member = run ? joinRun(run) : undefined;
  let written: Verdict | undefined;
  const beforeWrite = (): void => {
    member?.save(player);
    if (!writeVerdict || written === player.verdict) return;
    written = player.verdict;
    writeVerdict(written);
  };
  // What a script logs is played as it stands, like what it sends.
  const stderr = (text: string): void => {
    process.stderr.write(process.stderr.isTTY ? printable(text) : text, () => {});
  };
  const channel = ownStdio();
  try {
    const ending = await play(player, new Endpoint(channel, "agent", member?.watch), { stderr, beforeWrite });
    if (ending && "exit" in ending) {
      member?.save(player, ending);
      return ending.exit;
    }
    if (player.verdict.status === "consumed") return 0;
    output.warnRendered(`acp-replay: ${player.verdict.message}`);
    return 1;
  } catch (error) {
    if (error instanceof InputError) member?.save(player, { refusal: output.redactor.text(error.message) });
    throw error;
  } finally {
    await channel.close();
  }
}
