import type { CheckInfo, Target } from "../../conformance/check.ts";
import type { Launcher } from "../../conformance/of-agent/launcher.ts";
import { type FlagValues, UsageError } from "./command.ts";
import type { Output } from "./output.ts";

/** What `check agent` adds to the options of `check`. */
export const AGENT_OPTIONS = {
  protocol: { choices: ["1", "2"], help: "agent: check this version alone (default: each that it speaks)" },
  vendor: { value: "NAME|FILE", help: "agent: run this adapter row sealed, against the scripted model" },
  "auth-method": { value: "ID", help: "agent: log in with this method before each session" },
} as const;

const TIMEOUT_MS = 30_000;

export async function agentChecks(): Promise<readonly CheckInfo[]> {
  return (await import("../../conformance/of-agent/index.ts")).AGENT_CHECKS;
}

export async function agentTarget(
  options: FlagValues<typeof AGENT_OPTIONS>,
  argv: string[],
  timeoutMs: number | undefined,
  output: Output,
): Promise<Target> {
  const { targetAgent } = await import("../../conformance/of-agent/target.ts");
  const launcher = await launcherFor(options.vendor, argv, output);
  const settings = { launcher, timeoutMs: timeoutMs ?? TIMEOUT_MS, authMethod: options["auth-method"] };
  return targetAgent(settings, output.redactor, options.protocol && [options.protocol === "1" ? 1 : 2]);
}

async function launcherFor(vendor: string | undefined, argv: string[], output: Output): Promise<Launcher> {
  const { commandStages, rowStages } = await import("../../conformance/of-agent/stages.ts");
  const { dialectOfAgent } = await import("./dialect-flag.ts");
  const dialect: Launcher["dialect"] = (agentName) => dialectOfAgent(agentName).dialect;
  if (vendor === undefined) {
    if (argv.length === 0) throw new UsageError("give the agent's command after --, or an adapter with --vendor.");
    const { MODEL_APIS, baseUrlVariables } = await import("../../vendors/apis/index.ts");
    return { scripted: false, dialect, stage: commandStages(argv, { apis: MODEL_APIS, variables: baseUrlVariables }) };
  }
  const { adapterFlag } = await import("./adapter-flag.ts");
  const named = await adapterFlag(vendor);
  const row = argv.length > 0 ? { ...named, pin: undefined, command: argv } : named;
  const stage = rowStages(row, (message) => output.warn(message));
  return { scripted: true, askingMode: row.askingMode, dialect, stage };
}
