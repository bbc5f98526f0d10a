import type { Launcher } from "../../conformance/of-agent/launcher.ts";
import { commandStages, rowStages } from "../../conformance/of-agent/stages.ts";
import { baseUrlVariables, MODEL_APIS } from "../../vendors/apis/index.ts";
import { dialectOfAgent } from "../../vendors/dialect-choice.ts";
import { UsageError } from "./command.ts";
import type { Output } from "./output.ts";

/** How `check agent` starts its agent: as the command after `--`, or as the row that `--vendor` names. */
export async function launcherFor(vendor: string | undefined, argv: string[], output: Output): Promise<Launcher> {
  const dialect: Launcher["dialect"] = (agentName) => dialectOfAgent(agentName).dialect;
  if (vendor === undefined) {
    if (argv.length === 0) throw new UsageError("give the agent's command after --, or an adapter with --vendor.");
    return { scripted: false, dialect, stage: commandStages(argv, { apis: MODEL_APIS, variables: baseUrlVariables }) };
  }
  const { adapterFlag } = await import("./adapter-flag.ts");
  const named = await adapterFlag(vendor);
  const row = argv.length > 0 ? { ...named, pin: undefined, command: argv } : named;
  const stage = rowStages(row, (message) => output.warn(message));
  return { scripted: true, askingMode: row.askingMode, dialect, stage };
}
