/** The names that only a catalogue may hold. */
export const VENDOR_NAMES: readonly string[] = [
  "codex",
  "gemini",
  "claude",
  "anthropic",
  "antigravity",
  "agy",
  "pi-acp",
  "deepseek",
  "opencode",
  "qwen",
  "openai",
];
