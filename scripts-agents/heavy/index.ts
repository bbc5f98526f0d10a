import { textBlock } from "../../harness/protocol/host-messages.ts";
import { type ScriptBuilder, script } from "../../harness/replay/script/builder.ts";
import type { BuiltIn } from "../built-in.ts";

const PAST_TURNS = 10;
const CALLS_A_TURN = 5;
const PAST_RESULT_BYTES = 879 * 1024;
const LAST_RESULT_BYTES = Math.round(1.05 * 2 ** 20);

const description = "Load 10 past turns, each with 5 tool calls and an 879 KiB result; then a turn with 1.05 MiB";

/** A long working session, for wire budgets: a host that sends any of it back shows at once. */
export const HEAVY: Record<string, BuiltIn> = {
  heavy: { description, script: () => script(heavySession, { description }) },
};

function heavySession(s: ScriptBuilder): void {
  s.initialize({ capabilities: { loadSession: true } }).loadSession({}, () => {
    for (let turn = 1; turn <= PAST_TURNS; turn++) {
      s.recall(`Why does shard ${turn} fail?`);
      for (let call = 1; call < CALLS_A_TURN; call++) runTool(s, `Read src/shard-${turn}/part-${call}.ts`, 400);
      runTool(s, `npm test -- --shard ${turn}`, PAST_RESULT_BYTES);
      s.say(`Shard ${turn} waits for a port that is in use.`);
    }
  });
  runTool(s.prompt(), "npm test", LAST_RESULT_BYTES);
  s.say("All shards pass now.").endTurn();
}

function runTool(s: ScriptBuilder, title: string, bytes: number): void {
  const content = textBlock(output(bytes));
  s.toolCall({ title, kind: title.startsWith("Read") ? "read" : "execute" });
  s.toolUpdate({ status: "completed", content: [{ type: "content", content }] });
}

function output(bytes: number): string {
  let text = "";
  for (let line = 1; text.length < bytes; line++)
    text += `ok ${line} - src/part-${line % 97}.ts handles case ${line}\n`;
  return text.slice(0, bytes);
}
