import * as z from "zod";
import { FAULTS, type ModelScenario } from "./scenario.ts";
import { TOOL_VERBS, type ToolSpelling } from "./tools.ts";

const text = z.string();
const input = z.record(text, z.json());

const tool = z.union(
  [
    z.strictObject({ run: text }),
    z.strictObject({ read: text }),
    z.strictObject({ write: text, content: text }),
    z.strictObject({ ask: text, first: text, second: text }),
    z.strictObject({ name: text, input }),
  ],
  "expected {run}, {read}, {write, content}, {ask, first, second} or {name, input}",
);

const step = z.strictObject({
  when: text.min(1),
  thought: text,
  text: z.union([text, z.array(text)], "expected a string or a list of strings"),
  tool,
  hold: z.boolean(),
  end: z.enum(["cut", "max_tokens", "refusal"]),
  fault: z.enum(FAULTS),
  times: z.int().positive(),
  retryAfter: z.int().nonnegative(),
});

export const scenarioSchema: z.ZodType<ModelScenario> = z.array(step.partial()).min(1);

export const spellingSchema: z.ZodType<ToolSpelling> = z.strictObject({ does: z.enum(TOOL_VERBS), name: text, input });
