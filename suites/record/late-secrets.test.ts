import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { OutputFile } from "../../harness/record/output.ts";
import { Recorder } from "../../harness/record/recorder.ts";
import { readConversation } from "../../harness/recording/conversation.ts";
import { secretsOfSource } from "../../harness/recording/find-secrets.ts";
import { normalise } from "../../harness/recording/normalise.ts";
import { textSource } from "../../harness/recording/source.ts";
import { formatRecording } from "../../harness/recording/steps.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { cli, scratch } from "../support/index.ts";

const HALVES = ["hv62invent", "ed90word17pm"];
const VALUE = HALVES.join("");
const sessionId = "session-of-the-test-1";
const host = (message) => ({ from: "host", line: JSON.stringify({ jsonrpc: "2.0", ...message }) });
const agent = (message) => ({ ...host(message), from: "agent" });
const update = (update) => agent({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const turn = (id, text, ...updates) => [
  host({ id, method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text }] } }),
  ...updates,
  agent({ id, result: { stopReason: "end_turn" } }),
];
const OPENING = [
  host({ id: 0, method: "initialize", params: { protocolVersion: 1 } }),
  agent({ id: 0, result: { protocolVersion: 1 } }),
  host({ id: 1, method: "session/new", params: { cwd: "/srv/shop", mcpServers: [] } }),
  agent({ id: 1, result: { sessionId } }),
];
const named = update({ sessionUpdate: "tool_call", toolCallId: "c1", title: "Call", rawInput: { api_token: VALUE } });
const shown = turn(
  2,
  `use ${VALUE} here`,
  say(`I take ${HALVES[0]}`),
  say(`${HALVES[1]} then.`),
  update({ sessionUpdate: "session_info_update", title: `Use ${VALUE}` }),
);
const LINES = [...OPENING, ...shown, ...turn(3, "go on", named), ...turn(4, "thanks", say("Welcome."))];
const CAPTURE = LINES.map((line) => `${JSON.stringify(line)}\n`).join("");
const LEAK = new RegExp(HALVES.join("|"));

/** The file as a kill after `lines` would leave it, and as the recorder's own end does. */
function recorded(lines, { raw = false, before = "" } = {}) {
  const path = join(scratch(), "a.jsonl");
  writeFileSync(path, before);
  const earlier = { counts: new Map(), knowsIds: false, nameOf: () => undefined };
  const continuation = before ? { earlier, remember() {} } : undefined;
  const options = { raw, continuation, redactor: new Redactor(), onOversize() {} };
  const recorder = new Recorder(OutputFile.continue(path, before.length), options);
  for (const { from, line } of lines) if (recorder.take(from, Buffer.from(`${line}\n`), 0)) recorder.save();
  const killed = readFileSync(path, "utf8");
  recorder.end(undefined);
  return { killed, ended: readFileSync(path, "utf8") };
}

describe("a secret that is shown before it is named", () => {
  test.each([
    ["a recording", {}],
    ["a capture", { raw: true }],
    ["a continued recording", { before: recordedBefore() }],
  ])("leaves %s by the end of the turn that names it", (_, options) => {
    for (const text of Object.values(recorded(LINES, options))) {
      expect(text).not.toMatch(LEAK);
      expect(text).toContain("use __REDACTED__ here");
      expect(text.match(/end_turn/g)).toHaveLength(3);
      expect(text.startsWith(options.before ?? "")).toBe(true);
      expect(secretsOfSource(textSource(text), new Redactor())).toEqual([]);
    }
  });

  const naming = (id) =>
    turn(
      id,
      "more",
      update({ sessionUpdate: "tool_call", toolCallId: `c${id}`, rawInput: { api_token: `k7q${id}x9w2m4z8r1` } }),
    );

  test("leaves a large file that is killed, although an earlier turn named another secret", () => {
    const large = turn(5, "word ".repeat(150_000));
    const lines = [...OPENING, ...shown, ...large, ...naming(6), ...turn(7, "go on", named)];
    expect(recorded(lines).killed).not.toMatch(LEAK);
  });

  test("leaves at the end, where so many turns name a secret that the file is not read for each", () => {
    const readings = vi.spyOn(OutputFile.prototype, "lines");
    onTestFinished(() => readings.mockRestore());
    const many = Array.from({ length: 300 }, (_, index) => naming(10 + index)).flat();
    const { ended } = recorded([
      ...OPENING,
      ...shown,
      ...turn(5, "word ".repeat(8000)),
      ...many,
      ...turn(7, "go on", named),
    ]);
    expect(ended).not.toMatch(LEAK);
    // A search opens the file twice: for its header, and for its lines.
    expect(readings.mock.calls.length / 2).toBeLessThan(150);
  });

  test("leaves a recording whose last turn never ends", () => {
    expect(recorded([...OPENING, ...shown, named]).ended).not.toMatch(LEAK);
  });

  test("is left out by import and by normalise, which give what record gives", async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, "log"), CAPTURE);
    await cli(["import", "log", "--from", "capture", "-o", "out"], { cwd });
    const { ended } = recorded(LINES);
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe(ended);
    expect(formatRecording(normalise(readConversation(textSource(CAPTURE)).entries))).toBe(ended);
  });

  test.each([
    ["in pieces", [`DB_PASSWORD=${HALVES[0]}`, `${HALVES[1]}\nLog in with ${HALVES[0]}`, `${HALVES[1]} now.`]],
    ["in one chunk, at its end", [`Set DB_PASSWORD=${VALUE}`]],
    ["in an escaped URL", [`Open /go?to=%2Fin%3Fclient_secret%3D${VALUE} now.`]],
  ])("goes too if streamed text names it %s", (_, texts) => {
    const lines = [...OPENING, ...shown, ...turn(3, "go on", ...texts.map(say))];
    for (const raw of [false, true]) expect(recorded(lines, { raw }).killed).not.toMatch(LEAK);
  });

  test("is found on the earlier line too", () => {
    expect(secretsOfSource(textSource(CAPTURE), new Redactor())[0]).toEqual({ line: 5, kind: "known secret" });
  });
});

test("a killed file gives no two values one number", () => {
  const id = (digit) => `${digit.repeat(8)}-1111-4111-8111-111111111111`;
  const usage = update({ sessionUpdate: "usage_update", used: 1, size: 2, _meta: { traceId: id("a") } });
  const call = update({ sessionUpdate: "tool_call", toolCallId: "c1", title: "Call", _meta: { traceId: id("b") } });
  const { killed } = recorded([...OPENING, ...turn(2, "one", usage), ...turn(3, "two", call)]);
  expect(killed.match(/uuid\.\d/g).sort()).toEqual(["uuid.1", "uuid.2"]);
});

function recordedBefore() {
  return formatRecording(
    normalise(readConversation(textSource(OPENING.map((line) => JSON.stringify(line)).join("\n"))).entries),
  );
}
