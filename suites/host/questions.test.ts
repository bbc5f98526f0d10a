import { describe, expect, test } from "vitest";
import { fillForm } from "../../harness/host/questions.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { playInProcess } from "./support/play.ts";

const option = (kind) => ({ optionId: `opaque-${kind}`, name: "?", kind });
const asking = (s, options) =>
  prompted(s).request("session/request_permission", { sessionId: s.sessionId, toolCall: { toolCallId: "t" }, options });

describe.each([1, 2])("questions on v%i", (protocol) => {
  test("a permission is an event, and the answer reaches the agent", async () => {
    const { verdict, of } = await playInProcess("question/permission", protocol, { ask: () => "allow" });
    expect(verdict.status).toBe("consumed");
    expect(of("question")).toMatchObject([{ kind: "permission", options: [{ id: "allow" }, { id: "deny" }] }]);
    expect(of("answer")).toMatchObject([{ action: "selected", optionId: "allow" }]);
    expect(of("tool_call").at(-1)).toMatchObject({ title: "npm test", kind: "execute", status: "completed" });
  });

  test("so is a form", async () => {
    const ask = (question) => fillForm(question, new Map([["colour", "blue"]]));
    const { verdict, of } = await playInProcess("question/form", protocol, { ask });
    expect(verdict.status).toBe("consumed");
    expect(of("question")).toMatchObject([{ kind: "elicitation", title: "Which colour?" }]);
  });

  test("by default both are declined", async () => {
    const { verdict } = await playInProcess((s) => {
      prompted(s).toolCall({ title: "rm -r ." }).permission("deny");
      s.request("elicitation/create", { sessionId: s.sessionId, mode: "form", message: "?", requestedSchema: {} });
      s.expectReply({ action: "decline" }).endTurn();
    }, protocol);
    expect(verdict.status).toBe("consumed");
  });

  test("a cancel answers an open question with `cancelled`, and the session takes another prompt", async () => {
    const write = (s) =>
      prompted(s).toolCall({ title: "Deploy" }).permission("cancel").endTurn("cancelled").prompt().say("OK").endTurn();
    const { verdict, of } = await playInProcess(write, protocol, {
      prompts: ["First", "Second"],
      keepGoing: true,
      ask: () => new Promise(() => {}),
      onEvent: (event, { host }) => event.type === "question" && setImmediate(() => host.cancel()),
    });
    expect(verdict.status).toBe("consumed");
    expect(of("outcome").map(({ outcome }) => outcome)).toEqual(["cancelled", "completed"]);
  });
});

test.each([
  ["allow", ["reject_once", "allow_always", "allow_once"], "allow_once"],
  ["allow", ["reject_once", "allow_always"], "allow_always"],
  ["deny", ["allow_once", "reject_always", "reject_once"], "reject_once"],
  ["deny", ["allow_once", "reject_always"], "reject_always"],
  [{ optionId: "not offered" }, ["allow_once", "reject_once"], "reject_once"],
  [undefined, ["allow_once", "reject_once"], "reject_once"],
])("the answer %j among %j selects %s", async (answer, kinds, kind) => {
  const outcome = { outcome: "selected", optionId: `opaque-${kind}` };
  const write = (s) => asking(s, kinds.map(option)).expectReply({ outcome }).say("OK").endTurn();
  expect((await playInProcess(write, 1, { ask: () => answer })).verdict.status).toBe("consumed");
});

test("with no option that declines, declining cancels the turn", async () => {
  const write = (s) =>
    asking(s, [option("allow_once")])
      .cancel()
      .expectReply({ outcome: { outcome: "cancelled" } })
      .endTurn("cancelled");
  const { verdict, outcome } = await playInProcess(write);
  expect([verdict.status, outcome.outcome]).toEqual(["consumed", "cancelled"]);
});

test("a question that the agent withdraws is answered with -32800", async () => {
  const write = (s) =>
    prompted(s)
      .request("session/request_permission", { sessionId: s.sessionId, options: [option("allow_once")] }, "q")
      .notify("$/cancel_request", { requestId: "q" })
      .expectError({ code: -32800, message: "{{any}}" })
      .with({ match: "intent" })
      .say("Never mind")
      .endTurn();
  expect((await playInProcess(write, 1, { ask: () => new Promise(() => {}) })).verdict.status).toBe("consumed");
});

test("typed text fills a form by each field's type, or not at all", () => {
  const properties = {
    count: { type: "integer", maximum: 5 },
    sure: { type: "boolean" },
    tags: { type: "array", items: { anyOf: [{ const: "a" }, { const: "b" }] } },
  };
  const question = { kind: "elicitation", schema: { properties, required: ["count"] } };
  const fill = (typed) => fillForm(question, new Map(Object.entries(typed)));
  expect(fill({ count: "3", sure: "no", tags: "a, b" })).toEqual({
    content: { count: 3, sure: false, tags: ["a", "b"] },
  });
  for (const typed of [{}, { sure: "yes" }, { count: "6" }, { count: "1.5" }, { count: "1", tags: "c" }]) {
    expect(fill(typed)).toBe("deny");
  }
});
