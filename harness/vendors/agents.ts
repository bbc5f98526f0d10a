import type { AgentFacts } from "../recording/volatile.ts";

/** How each agent names itself, and what in its text changes between runs. */
export const AGENTS: readonly AgentFacts[] = [
  {
    name: "claude",
    agentNames: ["@agentclientprotocol/claude-agent-acp", "@zed-industries/claude-code-acp"],
    volatile: [],
  },
  { name: "codex", agentNames: ["@agentclientprotocol/codex-acp", "codex-acp"], volatile: [] },
  { name: "gemini", agentNames: ["gemini-cli"], volatile: [] },
  { name: "antigravity", agentNames: ["antigravity-acp"], volatile: [] },
  { name: "opencode", agentNames: ["OpenCode"], volatile: [] },
  { name: "qwen", agentNames: ["qwen-code"], volatile: [] },
  { name: "pi", agentNames: ["pi-acp"], volatile: [] },
];

/** The name of the catalogue row for an agent that calls itself `agentName`. */
export function vendorOfAgent(agentName: string | undefined): string | undefined {
  return AGENTS.find(({ agentNames }) => agentName !== undefined && agentNames.includes(agentName))?.name;
}
