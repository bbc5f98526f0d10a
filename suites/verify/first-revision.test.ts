import { join } from "node:path";
import { expect, test } from "vitest";
import { ownLine, project, scripted } from "./support.ts";

const mode = { sessionUpdate: "current_mode_update", currentModeId: "plan" };
const text = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const tool = (rawOutput) => ({ sessionUpdate: "tool_call", toolCallId: "t1", title: "Read", rawOutput });

test("a live agent is not held to what revision 1 of the normaliser did not keep", async () => {
  const agent = (word) =>
    scripted((s) =>
      s
        .prompt("Hi")
        .update(tool({ duration: 215, start: "2020-01-01T09:00:00Z" }))
        .update(text(`${word} 3f2b8c1e-9d4a-4b6f-8a2e-7c5d1e0f9b3a`))
        .update(mode)
        .update(text(" on localhost:50051"))
        .endTurn(),
    );
  const old = scripted((s) =>
    s
      .prompt("Hi")
      .update(tool({ duration: "{{duration}}", start: "{{time}}" }))
      .update(text("Found {{uuid.1}} on localhost:{{port.1}}"))
      .update(mode)
      .endTurn(),
  ).replace(/^.*/, '{"acpReplay":1,"source":"recorded","normaliser":1}');
  const { run, cwd } = project({ "a.acp.jsonl": old, same: agent("Found"), other: agent("Lost") });
  const verify = (name) => run("verify", "a.acp.jsonl", "--agent", ownLine("agent", join(cwd, name)));
  const { exitCode, stdout } = await verify("same");
  expect(exitCode, stdout).toBe(0);
  expect((await verify("other")).stdout).toContain("1 difference from the recording");
});
