import type { JsonObject } from "../wire/json.ts";
import type { ModelRequest, Reply } from "./api.ts";
import type { ToolUse } from "./scenario.ts";
import { fillTemplate } from "./template.ts";

export const TOOL_VERBS = ["run", "read", "write", "ask"] as const;

/** How one agent spells a kind of tool call. In `input`, `{run}` stands for the step's `run`, and so on. */
export interface ToolSpelling {
  does: (typeof TOOL_VERBS)[number];
  name: string;
  input: JsonObject;
}

/** Spells a step's tool call for the agent that asks: as a tool that its request offers, if one is known. */
export function spellTool(use: ToolUse, spellings: readonly ToolSpelling[], { tools }: ModelRequest): Reply["call"] {
  if ("name" in use) return use;
  const candidates = spellings.filter(({ does }) => does in use);
  const isOffered = ({ name, input }: ToolSpelling): boolean =>
    tools.some((tool) => tool.name === name && Object.keys(input).every((key) => tool.parameters.includes(key)));
  const spelling = candidates.find(isOffered) ?? candidates[0];
  return spelling && { name: spelling.name, input: fillTemplate(spelling.input, use) };
}
