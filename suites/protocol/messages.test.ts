import { describe, expect, test } from "vitest";
import * as agent from "../../harness/protocol/agent-messages.ts";
import { Connection } from "../../harness/protocol/connection.ts";
import { CODES } from "../../harness/protocol/error-codes.ts";
import * as host from "../../harness/protocol/host-messages.ts";
import { methodOf, problemsOf } from "../../harness/protocol/schema.ts";

const INFO = { name: "toy", version: "1" };
const WORDS = [host.textBlock("Hi")];
const VALUES = [{ value: "a", name: "A" }];
const OPTION = { optionId: "yes", name: "Yes", kind: "allow_once" };
const OPEN = { sessionId: "s", ...host.openParams("/work") };

const call = (from, [method, params], id = 1) => [from, { id, method, params }];
const answered = (asked, result) => [asked, [asked[0] === "host" ? "agent" : "host", { id: 1, result }]];
const inTurn = (...messages) => [call("host", host.promptCall("s", WORDS)), ...messages.map((one) => ["agent", one])];
const updates = (...all) => inTurn(...all.map((update) => agent.updateMessage("s", update)));

/** For each constructor, messages that hold what it makes. */
function samplesIn(version) {
  const prompt = { version, sessionId: "s", id: 1 };
  const hello = call("host", ["initialize", host.initializeParams(version, INFO, {})]);
  const question = call("agent", agent.permissionCall(prompt, { toolCallId: "t" }, [OPTION]));
  const offering = (options) =>
    answered(call("host", ["session/new", host.openParams("/work")]), {
      sessionId: "s",
      configOptions: agent.configOptionsIn(version, [agent.selectOption("mode", "mode", "a", options)]),
    });
  return {
    initializeParams: [hello],
    loginCall: [call("host", host.loginCall(version, "key"))],
    openParams: [call("host", ["session/resume", OPEN])],
    replayCall: [call("host", host.replayCall(version, OPEN))],
    setOptionCall: ["a", true].map((value) => call("host", host.setOptionCall(version, "s", "mode", value))),
    setModeCall: version === 1 ? [call("host", host.setModeCall("s", "a"))] : [],
    promptCall: inTurn(),
    cancelCall: [["host", { ...call("host", host.cancelCall("s"))[1], id: undefined }]],
    permissionResult: [OPTION, undefined].flatMap((option) => answered(question, host.permissionResult(option))),
    textBlock: inTurn(),
    initializeResult: answered(hello, agent.initializeResult(version, INFO, { loadSession: true })),
    selectOption: offering(VALUES),
    configOptionsIn: offering([{ group: "g", name: "Group", options: VALUES }]),
    updateMessage: updates(agent.textChunk("Hi", "agent", "m")),
    stateUpdate:
      version === 2 ? updates(...["running", "requires_action", "idle"].map((one) => agent.stateUpdate(one))) : [],
    reopenedUpdates: updates(...agent.reopenedUpdates(version, true), ...agent.reopenedUpdates(version, false)),
    textChunk: updates(...["user", "agent", "thought"].map((speaker) => agent.textChunk("Hi", speaker, "m"))),
    newToolCall: updates(agent.newToolCall(version, "t", { title: "Run" })),
    toolCallUpdate: updates(agent.toolCallUpdate("t", { status: "completed" })),
    permissionCall: [question],
    turnStart: inTurn(...agent.turnStart(prompt, "m", WORDS)),
    turnEnd: inTurn(agent.turnEnd(prompt, { stopReason: "end_turn" })),
    turnFailure: inTurn(agent.turnFailure(prompt, { code: CODES.internal, message: "Broken" })),
  };
}

function faultsIn(messages, version) {
  const connection = new Connection();
  connection.version = version;
  return messages.flatMap(([from, message]) => {
    const frame = { ...connection.observe(from, message), version };
    // The schema has nothing to say of a method that it does not know.
    return methodOf(frame.method, version)?.[frame.kind] ? problemsOf(frame) : `no ${frame.kind} ${frame.method}`;
  });
}

describe.each([1, 2])("v%i", (version) => {
  test.each(Object.entries(samplesIn(version)))("%s passes the schema", (_name, messages) => {
    expect(faultsIn(messages, version)).toEqual([]);
  });

  test.each(["loginCall", "initializeResult", "configOptionsIn", "permissionCall"])(
    "%s of the other version does not",
    (name) => expect(faultsIn(samplesIn(3 - version)[name], version)).not.toEqual([]),
  );
});

test("every constructor has a sample", () => {
  const names = Object.entries({ ...host, ...agent }).flatMap(([name, value]) =>
    value instanceof Function ? name : [],
  );
  expect(Object.keys(samplesIn(1)).sort()).toEqual(names.sort());
});
