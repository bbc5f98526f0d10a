import { expect, test } from "vitest";
import { Connection } from "../../harness/protocol/connection.ts";
import { EventReader } from "../../harness/protocol/events.ts";
import { script } from "../../harness/replay/script/builder.ts";

function eventsOf(write, protocol) {
  const connection = new Connection();
  const reader = new EventReader(connection);
  return script(write, { protocol }).steps.flatMap((step) =>
    reader.read(connection.observe(step.host ? "host" : "agent", step.host ?? step.agent)),
  );
}

const opened = (s) => s.initialize().newSession().prompt("Hi");

test.each([1, 2])("v%i gives the same events for the same turn", (protocol) => {
  const entries = [{ content: "Test", status: "pending", priority: "high" }];
  const plan =
    protocol === 1
      ? { sessionUpdate: "plan", entries }
      : { sessionUpdate: "plan_update", plan: { type: "items", planId: "p", entries } };
  const write = (s) =>
    opened(s)
      .think("Hm")
      .update(plan)
      .toolCall({ title: "ls", kind: "execute" })
      .toolUpdate({ status: "completed", content: [{ type: "content", content: { type: "text", text: "a.txt" } }] })
      .update({ sessionUpdate: "usage_update", used: 5, size: 10 })
      .say("Done")
      .endTurn();
  expect(eventsOf(write, protocol)).toMatchObject([
    { type: "session_start", nativeSessionId: "{{session.1}}", resumed: false, protocol },
    { type: "prompt", text: "Hi" },
    { type: "thought", text: "Hm" },
    { type: "plan", entries: [{ content: "Test", status: "pending" }] },
    { type: "tool_call", title: "ls", status: "pending" },
    { type: "tool_call", title: "ls", kind: "execute", status: "completed", output: "a.txt" },
    { type: "usage", used: 5, size: 10 },
    { type: "text", text: "Done" },
  ]);
});

test("a whole message in v2 gives only what is new, or says that it replaces the rest", () => {
  const message = (s, kind, content) => s.update({ sessionUpdate: kind, messageId: "m", content });
  const write = (s) => {
    message(opened(s), "agent_message_chunk", { type: "text", text: "Hel" });
    for (const text of ["Hello", "Hello", "Bye"]) message(s, "agent_message", [{ type: "text", text }]);
  };
  const texts = eventsOf(write, 2).filter(({ type }) => type === "text");
  expect(texts.map(({ text, replaces }) => [text, replaces])).toEqual([
    ["Hel", undefined],
    ["lo", undefined],
    ["Bye", true],
  ]);
});
