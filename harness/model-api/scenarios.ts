import { InputError } from "../wire/input-error.ts";
import type { ModelScenario } from "./scenario.ts";

const GREETING = ["Hello", " from the", " scripted model."];

/** The built-in scenarios of the scripted model. */
export const MODEL_SCENARIOS = {
  text: [{ text: GREETING }],
  thought: [{ thought: "A greeting will do.", text: GREETING }],
  tool: [{ text: "Running it.", tool: { run: "touch made.txt" } }, { text: "Done." }],
  question: [{ tool: { ask: "Which colour?", first: "Blue", second: "Green" } }, { text: "Noted." }],
  hold: [{ text: "Working on it", hold: true }],
  "rate-limit": [{ fault: "rate_limit" }],
  "usage-limit": [{ fault: "usage_limit" }],
  billing: [{ fault: "billing" }],
  "bad-key": [{ fault: "bad_key" }],
  "server-error": [{ fault: "server_error" }],
  "server-error-once": [{ fault: "server_error", times: 1, text: GREETING }],
  overload: [{ fault: "overload" }],
  "context-overflow": [{ fault: "context_overflow" }],
  "cut-stream": [{ text: "The first half", end: "cut" }],
  "max-tokens": [{ text: "The first half", end: "max_tokens" }],
  refusal: [{ end: "refusal" }],
  empty: [{}],
} satisfies Record<string, ModelScenario>;

/** The name of a built-in scenario. */
export type ModelScenarioName = keyof typeof MODEL_SCENARIOS;

export function modelScenarioFor(name: string): ModelScenario {
  if (Object.hasOwn(MODEL_SCENARIOS, name)) return MODEL_SCENARIOS[name as ModelScenarioName];
  const known = Object.keys(MODEL_SCENARIOS).join(", ");
  throw new InputError(`there is no model scenario ${JSON.stringify(name)}. Use one of ${known}.`);
}
