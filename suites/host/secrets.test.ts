import { expect, test } from "vitest";
import { EventRedactor } from "../../harness/host/event-redactor.ts";
import { Host } from "../../harness/host/host.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { play } from "./support/play.ts";

const OWN = "qv7made0up3value9";
const TOKEN = `ghp_${"Zx9Yw8Vu7".repeat(4)}`;
const KEY_LINE = "MIIEvQ9madeUp4Key0Body7".repeat(3).slice(0, 64);
const KEY = `-----BEGIN PRIVATE KEY-----\n${`${KEY_LINE}\n`.repeat(80)}-----END PRIVATE KEY-----\n`;
const joined = (events, type, field = "text") => events.map((one) => (one.type === type && one[field]) || "").join("");

function redacted(events, cutShort = false) {
  const passed = [];
  const redactor = new EventRedactor(new Redactor([OWN]), (event) => passed.push(event));
  for (const event of events) redactor.take(event);
  redactor.end(cutShort);
  return passed;
}

test("no event or question holds a secret from the environment, an MCP server or a frame's field", async () => {
  const [header, field] = ["h3ad3r0made7up5value", "f13ld0made7up5value"];
  const all = `${OWN} ${header} ${field} ${TOKEN}`;
  const write = (s) =>
    prompted(s)
      .update({ sessionUpdate: "usage_update", used: 1, size: 2, _meta: { apiKey: field } })
      .think(...all)
      .toolCall({ title: `echo ${all}`, rawInput: { command: all } })
      .permission("allow")
      .toolUpdate({ status: "completed", content: [{ type: "content", content: { type: "text", text: all } }] })
      .say(...all)
      .failTurn({ code: -32603, message: all });
  const asked = [];
  const { events, text } = await play(write, 1, {
    heal: 0,
    prompts: [`Use ${OWN}`],
    env: { ...process.env, DEPLOY_TOKEN: OWN },
    mcpServers: [{ name: "db", command: "db", env: [{ name: "DB", value: header }] }],
    ask: (question) => asked.push(question) && "allow",
  });
  const hidden = Array(4).fill("__REDACTED__").join(" ");
  expect([text, joined(events, "thought"), asked[0].title]).toEqual([hidden, hidden, `echo ${hidden}`]);
  for (const secret of all.split(" ")) expect(JSON.stringify([events, asked])).not.toContain(secret);
});

test("the end of a log is redacted before it is cut", async () => {
  const argv = ["sh", "-c", 'printf "%s\\n" "$0" >&2; exit 1', KEY];
  const { message } = await new Host({ argv }).run(["Hi"]);
  expect(message).toBe("The agent exited with code 1.\n__REDACTED__");
});

test("an answer keeps an example, in the chunks that it came in, and a thought does not", () => {
  const chunks = ["Set API_TOKEN=", "k3j4h5g6f7d8s9a0q1w2", " there."];
  const answer = chunks.map((text) => ({ type: "text", text }));
  expect(redacted(answer)).toEqual(answer);
  const thoughts = redacted(chunks.map((text) => ({ type: "thought", text })));
  expect(joined(thoughts, "thought")).toBe("Set API_TOKEN=__REDACTED__ there.");
});

test("other events between the lines of a private key let none of it through", () => {
  const events = KEY.split(/(?<=\n)/).flatMap((text) => [{ type: "text", text }, { type: "usage" }]);
  expect(joined(redacted(events), "text")).toBe("__REDACTED__\n");
});

test("a turn that is cut short in a secret does not show its start", () => {
  expect(joined(redacted([{ type: "text", text: `Use ${OWN.slice(0, 7)}` }], true), "text")).toBe("Use __REDACTED__");
});

test.each([
  ["appended", [OWN.slice(0, 8), OWN.slice(8)], true],
  ["sent in parts", [OWN.slice(0, 8), OWN.slice(8)], undefined],
  ["sent again as it grows", [OWN.slice(0, 8), OWN], undefined],
])("a secret is found in a tool's output that is %s", (_name, outputs, appends) => {
  const events = outputs.map((output) => ({ type: "tool_call", id: "1", status: "in_progress", output, appends }));
  expect(joined(redacted(events), "tool_call", "output")).toMatch(/^(?:__REDACTED__)+$/);
});
