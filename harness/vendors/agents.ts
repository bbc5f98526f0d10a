import type { AgentFacts } from "../recording/volatile.ts";

const raw = String.raw;

/** How each agent names itself, and what in its text changes between runs. */
export const AGENTS: readonly AgentFacts[] = [
  {
    name: "claude",
    agentNames: [
      "@agentclientprotocol/claude-agent-acp",
      "@zed-industries/claude-agent-acp",
      "@zed-industries/claude-code-acp",
    ],
    volatile: [
      {
        pattern: raw`^Yes, and (?:always )?allow (?:access to|reading from) ([^/\n]{1,255})/`,
        as: "cwd",
        form: "name",
      },
      { pattern: raw`\binference gateway \((?:127\.0\.0\.1|localhost):(\d{4,5})\)`, as: "port" },
      { pattern: raw`\nMessage ID: (msg_\w{1,100})`, as: "message" },
    ],
    volatileFields: {
      "toolResponse.durationMs": "duration",
      "toolResponse.durationSeconds": "duration",
      "toolResponse.totalDurationMs": "duration",
    },
    repeatsOptionsByChance: true,
    sendsLateToolUpdates: true,
  },
  {
    name: "codex",
    agentNames: ["@agentclientprotocol/codex-acp", "codex-acp"],
    volatile: [
      { pattern: raw`\bWall time: (\d{1,9}(?:\.\d{1,9})?) seconds`, as: "duration" },
      { pattern: raw`^(/[^\n]{1,1000}?)/\.codex/skills/`, as: "home" },
    ],
    reportsUsageOnReopening: true,
  },
  {
    name: "gemini",
    agentNames: ["gemini-cli"],
    volatile: [
      { pattern: raw`\nMy operating system is: (\w{1,20})`, as: "any" },
      { pattern: raw`Today's date is ([^(\n]{1,60}) \(formatted`, as: "time" },
      { pattern: raw`(?:directory is:|sessions in) (/[^\n]{1,1000}?)/\.gemini/tmp/`, as: "home" },
      { pattern: raw`/\.gemini/tmp/([^/\s]{1,255})`, as: "cwd", form: "name" },
      { pattern: raw`Process Group PGID: (\d{1,9})`, as: "pid" },
      { pattern: raw`\. Retrying in (\d{1,9})s\.\.\.`, as: "duration" },
    ],
  },
  { name: "antigravity", agentNames: ["antigravity-acp"], volatile: [] },
  {
    name: "opencode",
    agentNames: ["OpenCode"],
    volatile: [{ pattern: raw`^(?:New|Child) session - (\d{4}-[\d-]{5}T[\d:.]{12}Z)$`, as: "time" }],
    titlesFromRoot: true,
  },
  {
    name: "qwen",
    agentNames: ["qwen-code"],
    volatile: [{ pattern: raw`Process Group PGID: (\d{1,9})`, as: "pid" }],
    volatileFields: { "rawOutput.pid": "pid" },
  },
  { name: "pi", agentNames: ["pi-acp"], volatile: [], reportsUsageOnReopening: true },
];
