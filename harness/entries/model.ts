import { type ModelScenario, type ModelScenarioName, modelScenarioFor } from "../model-api/scenario.ts";
import { type RunningModel, startModel } from "../model-api/serve.ts";
import type { ToolSpelling } from "../model-api/tools.ts";
import { ADAPTERS } from "../vendors/adapters.ts";
import { MODEL_APIS } from "../vendors/apis/index.ts";

export type { Fault, ModelScenario, ModelStep, ToolUse } from "../model-api/scenario.ts";
export { MODEL_SCENARIOS, type ModelScenarioName } from "../model-api/scenario.ts";
export type { Received } from "../model-api/scripted-model.ts";
export type { RunningModel } from "../model-api/serve.ts";
export type { ToolSpelling } from "../model-api/tools.ts";
export type { AdapterRow } from "../vendor-run/row.ts";
export { type SealedAdapter, sealAdapter } from "../vendor-run/sealed-adapter.ts";
export { adapterFor } from "../vendors/adapters.ts";
export { baseUrlVariables } from "../vendors/apis/index.ts";

/** How `serveModel` listens and answers. */
export interface ModelOptions {
  /** By default, any free one. */
  port?: number;
  /** Requests past this number get an error that is not retried, because some agents loop. 200 by default. */
  maxRequests?: number;
  /** Your own agent's tools. Those of the catalogue's agents are known. */
  tools?: ToolSpelling[];
}

/** Serves a scenario, or the built-in of that name, in every model API's format on loopback. */
export async function serveModel(
  scenario: ModelScenario | ModelScenarioName,
  { port, maxRequests, tools = [] }: ModelOptions = {},
): Promise<RunningModel> {
  const steps = typeof scenario === "string" ? modelScenarioFor(scenario) : scenario;
  const spellings = [...tools, ...ADAPTERS.flatMap((row) => row.tools)];
  return startModel({ scenario: steps, apis: MODEL_APIS, tools: spellings, maxRequests }, port);
}
