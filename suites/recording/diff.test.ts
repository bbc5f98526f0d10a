import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { align } from "../../harness/recording/diff/align.ts";
import { diffRecordings } from "../../harness/recording/diff.ts";
import { diffText } from "../../harness/report/diff.ts";

const sessionId = "{{session.1}}";
const update = (fields) => ({ agent: { method: "session/update", params: { sessionId, update: fields } } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const tool = (number, title) => update({ sessionUpdate: "tool_call", toolCallId: `{{tool.${number}}}`, title });
const done = (number) => update({ sessionUpdate: "tool_call_update", toolCallId: `{{tool.${number}}}` });

function conversation({ capabilities = {}, modes = ["ask"], work = [say("Hello.")], end = {}, id = 3, turns } = {}) {
  const availableModes = modes.map((mode) => ({ id: mode, name: mode }));
  const steps = [
    { host: { id: 1, method: "initialize", params: { protocolVersion: 1 } } },
    { agent: { id: 1, result: { protocolVersion: 1, agentCapabilities: capabilities } } },
    { host: { id: 2, method: "session/new", params: { cwd: "{{cwd}}" } } },
    { agent: { id: 2, result: { sessionId, modes: { availableModes } } } },
    { host: { id, method: "session/prompt", params: { sessionId, prompt: [] } } },
    ...work,
    { agent: { id, result: { stopReason: "end_turn" }, ...end } },
  ];
  return { recording: { header: { acpReplay: 1 }, steps }, turns };
}

const diff = (before, after) => diffRecordings(conversation(before), conversation(after));
const brief = ({ differences }) => differences.map(({ rank, change, path }) => `${rank} ${change} ${path}`.trim());

describe("diffRecordings", () => {
  test("request ids, key order, waits and the cuts between chunks are no difference", () => {
    const before = { capabilities: { a: 1, b: 2 }, work: [say("Hel"), { wait: 5 }, say("lo.")] };
    expect(diff(before, { capabilities: { b: 2, a: 1 }, id: "x" }).total).toBe(0);
  });

  test("ranks outcomes, capabilities, modes, errors, messages and wording", () => {
    const failure = (data) => ({ result: undefined, error: { code: -32603, message: "No", data } });
    const found = diff(
      { end: failure({ kind: "a" }), turns: [{ turn: 0, outcome: "break", cause: "api" }] },
      {
        capabilities: { loadSession: true },
        modes: ["plan", "ask"],
        work: [say("Hullo."), tool(1, "ls")],
        end: failure({ kind: "b" }),
        turns: [{ turn: 0, outcome: "break", cause: "auth" }],
      },
    );
    expect(diffText(found).split("\n")).toEqual([
      "outcomes (1)",
      "  turn 1: outcome",
      '    "break, api" → "break, auth"',
      "capabilities (1)",
      "  agent initialize response (line 3)",
      "    + result.agentCapabilities.loadSession: true",
      "modes (1)",
      "  agent session/new response (line 5)",
      '    + result.modes.availableModes[plan]: {"id":"plan","name":"plan"}',
      "errors (1)",
      "  turn 1: agent session/prompt response (line 8 → 9)",
      '    error.data.kind: "a" → "b"',
      "messages (1)",
      "  turn 1: agent tool_call (line 8)",
      '    + {"toolCallId":"{{tool.1}}","title":"ls"}',
      "wording (1)",
      "  turn 1: agent agent_message_chunk (line 7)",
      '    params.update.content.text: "Hello." → "Hullo."',
    ]);
  });

  test("one more tool call is one difference, although it renumbers the rest", () => {
    const found = diff({ work: [tool(1, "b"), done(1)] }, { work: [tool(1, "a"), tool(2, "b"), done(2)] });
    expect(brief(found)).toEqual(["messages added"]);
  });

  test("an update for another tool call is a difference", () => {
    const calls = [tool(1, "a"), tool(2, "b")];
    expect(brief(diff({ work: [...calls, done(1)] }, { work: [...calls, done(2)] }))).toEqual([
      "messages changed params.update.toolCallId",
    ]);
  });

  test("order counts, of messages and of lists", () => {
    expect(brief(diff({ work: [say("x"), tool(1, "a")] }, { work: [tool(1, "a"), say("x")] }))).toEqual([
      "messages moved",
    ]);
    expect(brief(diff({ modes: ["a", "b"] }, { modes: ["b", "a"] }))).toEqual([
      "modes changed result.modes.availableModes (order)",
    ]);
  });

  test("two long conversations that differ everywhere give a bounded list and a true count", () => {
    const work = (word) => Array.from({ length: 5000 }, (_, index) => tool(index + 1, `${word} ${index}`));
    const found = diff({ work: work("old") }, { work: work("new"), end: { result: { stopReason: "refusal" } } });
    expect(found.total).toBe(5001);
    expect(found.differences).toHaveLength(1001);
    expect(found.differences[0]).toMatchObject({ rank: "outcomes", after: "refusal" });
    expect(diffText(found)).toMatch(/… and 4,980 more$/);
  });

  test("a long text is shown where it differs, and a terminal obeys none of it", () => {
    const text = (middle) => [say(`${"a".repeat(5000)}${middle}${"z".repeat(5000)}`)];
    const shown = diffText(diff({ work: text("OLD") }, { work: text("\u009b2J\u202e") }));
    expect(shown).toContain("aOLDz");
    expect(shown).toContain("a\\u009b2J\\u202ez");
    expect(shown.length).toBeLessThan(500);
  });
});

test("align puts each item in one pair, and shows no change only for equal lists", () => {
  const list = fc.array(fc.constantFrom("a1", "a2", "b1", "b2", "c1"), { maxLength: 12 });
  const items = (prints) => prints.map((fingerprint) => ({ fingerprint, subject: fingerprint[0] }));
  const law = fc.property(list, list, (old, now) => {
    const [before, after] = [items(old), items(now)];
    const pairs = align(before, after);
    expect(pairs.flatMap((pair) => pair.after ?? [])).toEqual(after);
    expect(pairs.flatMap((pair) => (pair.before ? before.indexOf(pair.before) : [])).sort((a, b) => a - b)).toEqual([
      ...before.keys(),
    ]);
    const unchanged = pairs.every((pair) => !pair.moved && pair.before?.fingerprint === pair.after?.fingerprint);
    expect(unchanged).toBe(old.join() === now.join());
  });
  fc.assert(law, { seed: 1, numRuns: 500 });
});
