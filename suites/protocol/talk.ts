import { entryOf } from "../../harness/wire/entry.ts";

// Conversations for the rules' tests. The script builder writes only legal ones, and these need to be wrong.

export const S = "sess-1";
export const text = (words = "Hi") => ({ type: "text", text: words });

const side = (from) => ({
  send: (message) => ({ from, content: JSON.stringify(message) }),
  ask: (id, method, params = {}) => side(from).send({ jsonrpc: "2.0", id, method, params }),
  tell: (method, params = {}) => side(from).send({ jsonrpc: "2.0", method, params }),
  answer: (id, result = {}) => side(from).send({ jsonrpc: "2.0", id, result }),
  fail: (id, code = -32603, message = "Failed") => side(from).send({ jsonrpc: "2.0", id, error: { code, message } }),
  write: (content, unterminated = false) => ({ from, content, unterminated }),
});

export const host = side("host");
export const agent = side("agent");
export const restart = { kind: "restart" };

export const update = (sessionUpdate, fields = {}, sessionId = S) =>
  agent.tell("session/update", { sessionId, update: { sessionUpdate, ...fields } });
export const say = (sessionId = S) => update("agent_message_chunk", { messageId: "reply", content: text() }, sessionId);
export const recall = (messageId = "past") => update("user_message_chunk", { messageId, content: text() });
export const state = (name, fields = {}) => update("state_update", { state: name, ...fields });
export const tool = (status, fields = {}) => update("tool_call_update", { toolCallId: "call-1", status, ...fields });
export const cancel = host.tell("session/cancel", { sessionId: S });
export const choose = (optionId, id = 0) => host.answer(id, { outcome: { outcome: "selected", optionId } });
export const dismiss = host.answer(0, { outcome: { outcome: "cancelled" } });
export const OPTIONS = [
  { optionId: "yes", name: "Allow", kind: "allow_once" },
  { optionId: "no", name: "Reject", kind: "reject_once" },
];

/** The usual stretches of a conversation, in one version of the protocol. */
export function phrases(version) {
  const v1 = version === 1;
  const pick = (inV1, inV2) => (v1 ? inV1 : inV2);
  const info = { name: "test", version: "1.0.0" };
  const where = { cwd: "/work/project", mcpServers: [] };
  const t = {
    version,
    pick,
    where,
    hello: (capabilities = {}) =>
      host.ask(0, "initialize", {
        protocolVersion: version,
        ...pick({ clientCapabilities: capabilities }, { info, capabilities }),
      }),
    welcome: (capabilities = {}, fields = {}) =>
      agent.answer(0, {
        protocolVersion: version,
        ...pick({ agentCapabilities: capabilities }, { info, capabilities: { session: capabilities } }),
        ...fields,
      }),
    handshake: ({ ofHost, ofAgent, welcome } = {}) => [t.hello(ofHost), t.welcome(ofAgent, welcome)],
    create: (id = 1, params = {}) => host.ask(id, "session/new", { ...where, ...params }),
    open: (setup = {}) => [
      t.handshake(setup),
      t.create(1, setup.params),
      agent.answer(1, { sessionId: S, ...setup.session }),
    ],
    reopen: (params = pick({}, { replayFrom: { type: "start" } }), method = pick("session/load", "session/resume")) => [
      t.handshake({ ofAgent: pick({ loadSession: true, sessionCapabilities: { resume: {} } }, {}) }),
      host.ask(1, method, { sessionId: S, ...where, ...params }),
    ],
    reopened: (replayed = true) => [pick([], [replayed && update("replay_complete"), state("idle")]), agent.answer(1)],
    ask: (id = 2, prompt = [text()], sessionId = S) => host.ask(id, "session/prompt", { sessionId, prompt }),
    accept: (id = 2, messageId = `prompt-${id}`) => pick([], [agent.answer(id, { messageId }), recall(messageId)]),
    prompt: (id = 2, prompt = undefined) => [t.ask(id, prompt), t.accept(id), pick([], state("running"))],
    stop: (stopReason = "end_turn", id = 2) => pick(agent.answer(id, { stopReason }), state("idle", { stopReason })),
    /** A whole conversation with `steps` inside its one turn. */
    turn: (steps = [], setup = {}) => [t.open(setup), t.prompt(), steps, t.stop()],
    startTool: (fields = {}) =>
      update(pick("tool_call", "tool_call_update"), { toolCallId: "call-1", title: "Read", ...fields }),
    permission: (options = OPTIONS) => {
      const toolCall = { toolCallId: "call-1" };
      const about = pick({ toolCall }, { title: "Read?", subject: { type: "tool_call", toolCall } });
      return agent.ask(0, "session/request_permission", { sessionId: S, options, ...about });
    },
    /** A tool call that waits for its permission, and the agent going on after the answer. */
    waiting: (options = OPTIONS) => [t.startTool(), pick([], state("requires_action")), t.permission(options)],
    resumed: pick([], state("running")),
    select: (fields = {}) => ({
      [pick("id", "configId")]: "model",
      name: "Model",
      type: "select",
      currentValue: "small",
      options: ["small", "large"].map((value) => ({ value, name: value })),
      ...fields,
    }),
    setOption: (id, configId, value) =>
      host.ask(id, "session/set_config_option", { sessionId: S, configId, value, ...pick({}, { type: "id" }) }),
  };
  return t;
}

/** The entries of nested steps. A step that is `false` is left out. */
export function entriesOf(steps) {
  return [steps]
    .flat(Infinity)
    .filter(Boolean)
    .map((step, index) => {
      if (step.kind) return { ...step, line: index + 1 };
      return { ...entryOf(step.from, step.content, index + 1), ...(step.unterminated && { unterminated: true }) };
    });
}

/** The same steps as the text of a capture. */
export function captureOf(steps) {
  const lines = [steps].flat(Infinity).filter(Boolean);
  return lines.map(({ from, content }) => `${JSON.stringify({ from, line: content })}\n`).join("");
}
