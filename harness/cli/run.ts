import { text as readAll } from "node:stream/consumers";
import { Host } from "../host/host.ts";
import { eventPrinter } from "../report/host-events.ts";
import { command, UsageError } from "./support/command.ts";
import { DIALECT_OPTION, dialectFlag, dialectOfAgent } from "./support/dialect-flag.ts";
import { HOST_FLAGS, hostOptionsOf, obeySignals, printJson } from "./support/host-flags.ts";

export default command({
  usage: ["run [-p TEXT] [--mode ID] [--dialect NAME|FILE] [OPTIONS] -- AGENT…", "run --launch FILE [OPTIONS]"],
  about:
    "Runs prompts through the reference host. The agent's text goes to stdout, and all else to stderr.\n" +
    "Ctrl-C cancels the turn. It exits 0 only for a completed turn.",
  examples: [
    'run -p "Say hello" -- acp-replay agent hello',
    'run -p "Fix the build" --permission allow --json -- my-agent',
  ],
  options: {
    prompt: { short: "p", value: "TEXT", multiple: true, help: "A prompt; repeat it for more turns (default: stdin)" },
    cwd: { value: "DIR", help: "The worktree, where the agent starts (default: here)" },
    "add-dir": { value: "DIR", multiple: true, help: "A further folder that the session may use" },
    session: { value: "ID", help: "Continue the session with this nativeSessionId" },
    dialect: DIALECT_OPTION,
    "keep-going": { help: "Send the next prompt even after a turn that did not complete" },
    ...HOST_FLAGS,
  },
  async run({ options, operands, argv }): Promise<number> {
    if (operands.length > 0 || argv.length === 0) throw new UsageError("give the agent's command after `--`.");
    const host = new Host({
      ...hostOptionsOf(options),
      argv,
      cwd: options.cwd,
      additionalDirectories: options["add-dir"],
      session: options.session,
      dialect: (await dialectFlag(options.dialect))?.dialect ?? ((name) => dialectOfAgent(name).dialect),
      onEvent: options.json ? printJson : eventPrinter(),
    });
    const [first = await promptFromStdin(), ...rest] = options.prompt ?? [];
    obeySignals(host);
    const { outcome } = await host.run([first, ...rest], { keepGoing: options["keep-going"] });
    return outcome === "completed" ? 0 : 1;
  },
});

async function promptFromStdin(): Promise<string> {
  const text = process.stdin.isTTY ? "" : (await readAll(process.stdin)).trim();
  if (!text) throw new UsageError("give a prompt with -p, or on stdin.");
  return text;
}
