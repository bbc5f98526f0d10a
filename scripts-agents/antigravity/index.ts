import { type ScriptBuilder, script } from "../../harness/replay/script/builder.ts";
import type { BuiltIn } from "../built-in.ts";

// Antigravity has no npm package, so nothing here was recorded. The modes and the notices are those that its users
// and other hosts' authors report; the frames around them are plain ACP v1.

const MODES = {
  currentModeId: "default",
  availableModes: ["default", "auto_edit", "yolo"].map((id) => ({ id, name: id })),
};

const LIMIT = "Usage Limit Reached\n\nYou have reached your current quota for this period.";
const FAILED = "Agent execution error: ";

function composed(about: string, write: (s: ScriptBuilder) => unknown): BuiltIn {
  const description = `${about} (composed from public reports)`;
  const opened = (s: ScriptBuilder): ScriptBuilder =>
    s.initialize({ name: "antigravity-acp", version: "1.3.0", capabilities: {} }).newSession({ modes: MODES });
  return { description, script: () => script((s) => write(opened(s)), { description }) };
}

function saying(about: string, ...chunks: string[]): BuiltIn {
  return composed(about, (s) =>
    s
      .prompt()
      .say(...chunks)
      .endTurn(),
  );
}

export const ANTIGRAVITY: Record<string, BuiltIn> = {
  "antigravity/text": saying("A plain answer", "Hello", " from a script."),
  "antigravity/mode": composed("A switch to auto_edit", (s) => s.setMode("auto_edit").prompt().say("Hello").endTurn()),
  "antigravity/bad-key": saying("A bad key, told as text", "API key not valid. Please pass a valid API key."),
  "antigravity/usage-limit": saying(
    "A usage limit, told as text",
    LIMIT,
    " Your limit will reset on Jan 6, 2099 05:00 UTC.",
  ),
  "antigravity/usage-limit-after-output": saying(
    "A usage limit that follows real output",
    "The first file is done.\n\n",
    `${LIMIT} Your limit will reset in 2 hours, 52 minutes.`,
  ),
  "antigravity/usage-limit-unanswered": composed("A usage limit, and then silence until a cancel", (s) =>
    s.prompt().say(LIMIT).cancel().endTurn("cancelled"),
  ),
  "antigravity/overload": saying(
    "An overloaded model, told as text",
    `${FAILED}request failed (code 503): No capacity available for this model on the server`,
  ),
  "antigravity/cut-stream": saying(
    "A lost connection that follows real output",
    "The first half\n\n",
    "Agent connection was lost and could not be re-established: connection closed",
  ),
};
