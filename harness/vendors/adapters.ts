import type { AdapterRow } from "../vendor-run/row.ts";
import { InputError } from "../wire/input-error.ts";
import { claudeAdapter } from "./claude/adapter.ts";
import { codexAdapter } from "./codex/adapter.ts";
import { deepseekAdapter } from "./deepseek/adapter.ts";
import { geminiAdapter } from "./gemini/adapter.ts";
import { opencodeAdapter } from "./opencode/adapter.ts";
import { piAdapter } from "./pi/adapter.ts";
import { qwenAdapter } from "./qwen/adapter.ts";

/** The real adapters that can be installed and run against the scripted model. */
export const ADAPTERS: readonly AdapterRow[] = [
  claudeAdapter,
  deepseekAdapter,
  codexAdapter,
  geminiAdapter,
  opencodeAdapter,
  qwenAdapter,
  piAdapter,
];

/** The row called `name`. Any other name is an error that lists the known ones. */
export function adapterFor(name: string, rows: readonly AdapterRow[] = ADAPTERS): AdapterRow {
  const row = rows.find((candidate) => candidate.name === name);
  if (row) return row;
  const known = rows.map((candidate) => candidate.name).join(", ");
  throw new InputError(`there is no adapter ${JSON.stringify(name)} to run. Use one of ${known}.`);
}
