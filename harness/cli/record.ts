import { record } from "../proxy/record.ts";
import { AGENTS } from "../vendors/agents.ts";
import { command, UsageError } from "./support/command.ts";

export default command({
  usage: ["record [-o FILE] [--raw] [--force] [--append] -- AGENT…"],
  about:
    "Stand between a host and a real agent, and write a redacted, byte-stable recording.\n" +
    "Give the host this command in place of the agent's. It exits as the agent did.",
  examples: ["record -o recordings/hello.acp.jsonl -- my-agent --acp"],
  options: {
    output: {
      short: "o",
      value: "FILE",
      help: "Where to write (session.acp.jsonl). If it exists, the next free name is taken",
    },
    raw: { help: "Write a capture: every line as it crossed the wire, redacted but not normalised" },
    force: { help: "Replace FILE if it exists" },
    append: { help: "Add this run to FILE, after a restart" },
    sync: { help: "Save each message before it is passed on: slower, but a kill loses nothing" },
    mask: { value: "PATTERN", multiple: true, help: "Text that changes between runs, to be stored as {{any}}" },
  },
  run({ options: { output, raw = false, force = false, append = false, sync = false, mask }, operands, argv }) {
    if (argv.length === 0 || operands.length > 0) throw new UsageError("give the agent's command after --.");
    if (force && append) throw new UsageError("give --force or --append, not both.");
    const path = output || (raw ? "session.capture.jsonl" : "session.acp.jsonl");
    return record({ argv, path, raw, force, append, sync, masks: mask, agents: AGENTS });
  },
});
