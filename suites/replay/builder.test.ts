import { expect, test } from "vitest";
import { classify } from "../../harness/classify/classify.ts";
import { lint } from "../../harness/protocol/lint.ts";
import { readConversation } from "../../harness/recording/conversation.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { sourceOf } from "../../harness/replay/script/script.ts";
import { start } from "./support.ts";

const modes = { currentModeId: "ask", availableModes: ["ask", "plan"].map((id) => ({ id, name: id })) };

test.each([1, 2])("one description gives a legal conversation in v%i, with the same outcomes", (protocol) => {
  const built = script(
    (s) => {
      s.initialize().newSession({ modes }).setMode("plan");
      s.prompt("One").think("Hm").toolCall({ title: "Run" }).permission("allow").toolUpdate({ status: "completed" });
      s.say("Do", "ne").endTurn();
      s.prompt("Two").toolCall({ title: "Run" }).permission("cancel").endTurn("cancelled");
      s.prompt("Three").say("Too lo").endTurn("max_tokens");
      s.prompt("Four").failTurn({ code: -32603, message: "Broken" });
      s.restart().initialize();
      s.loadSession({ modes }, (history) => history.recall("One").say("Done"));
    },
    { protocol },
  );
  const { entries } = readConversation(sourceOf(built));
  expect(built.header).toEqual({ acpReplay: 1, protocol, source: "script" });
  expect(lint(entries)).toEqual([]);
  expect(classify(entries).map(({ outcome }) => outcome)).toEqual(["completed", "cancelled", "truncated", "break"]);
});

test("chunks belong to one message until something else happens", () => {
  const { steps } = script((s) => start(s).prompt().say("a").wait(1).say("b").toolCall({ title: "t" }).say("c"));
  const ids = steps.flatMap(({ agent }) => agent?.params?.update?.messageId ?? []);
  expect(ids).toEqual(["{{message.1}}", "{{message.1}}", "{{message.2}}"]);
});

test.each([
  ["an answer to nothing", (s) => start(s).endTurn(), "step 5 answers a request, but none is open"],
  ["a modifier with no message", (s) => s.with({ optional: true }), "no message"],
  ["an answer that is not offered", (s) => start(s).prompt().permission("deny", []), "no option"],
  ["a file request in v2", (s) => start(s).prompt().readFile("/a", ""), "v2 has no", { protocol: 2 }],
  ["a callback that is async", async (s) => start(s), "async"],
])("refuses %s", (_name, write, words, options) => {
  expect(() => script(write, options)).toThrow(words);
});
