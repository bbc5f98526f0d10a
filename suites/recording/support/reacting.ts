import * as fc from "fast-check";
import { textSource } from "../../../harness/recording/source.ts";
import { agentOf } from "../../replay/support.ts";

const UPDATES = ["mode", "config", "usage", "title", "commands", "quota"];
const REACTIONS = ["setMode", "setOption", "cancel", "open"];
const MODES = ["plan", "code"];

const update = fc.record({ does: fc.constantFrom(...UPDATES), value: fc.nat(1) });
const work = fc.record({ does: fc.constantFrom("say", "say", "ask") });

/** An agent, a host that reacts to its updates, and the delays on the wire between them. */
export const pairs = fc.record({
  version: fc.constantFrom(1, 2),
  turns: fc.array(
    fc.record({
      during: fc.array(fc.oneof(update, work), { maxLength: 7 }),
      after: fc.array(update, { maxLength: 1 }),
    }),
    { minLength: 1, maxLength: 2 },
  ),
  echo: fc.constantFrom("never", "before", "after"),
  reactions: fc.dictionary(fc.constantFrom(...UPDATES), fc.constantFrom(...REACTIONS), { maxKeys: 3 }),
  /** The host cancels at the next text, once the mode is `plan`. */
  wary: fc.boolean(),
  /** How many more frames the agent writes before it reads. */
  lags: fc.array(fc.nat(3), { minLength: 1, maxLength: 5 }),
});

function kindOf({ method, params }) {
  const { sessionUpdate = method } = params?.update ?? {};
  const names = { config: "config_option", title: "session_info", say: "agent_message" };
  return [...UPDATES, "say"].find((kind) => sessionUpdate?.includes(names[kind] ?? kind));
}

/** A host with no clock: `hear` takes the agent's message, and gives what the host sends because of it. */
function hostOf({ version, turns, reactions, wary }) {
  const state = { mode: "code", prompts: 0, inTurn: false, cancelled: false };
  const asked = new Map();
  const seen = {};
  let sessionId = "";
  const ask = (method, params) => {
    asked.set(asked.size, method);
    return { id: asked.size - 1, method, params };
  };
  const send = {
    setMode: () =>
      version === 1
        ? ask("session/set_mode", { sessionId, modeId: "code" })
        : ask("session/set_config_option", { sessionId, configId: "mode", value: "code" }),
    setOption: () => ask("session/set_config_option", { sessionId, configId: "model", value: "large" }),
    cancel: () => ({ method: "session/cancel", params: { sessionId } }),
    open: () => ask("session/new", { cwd: "/work/app", mcpServers: [] }),
  };
  const nextPrompt = () => {
    Object.assign(state, { inTurn: state.prompts++ < turns.length, cancelled: false });
    return state.inTurn ? [ask("session/prompt", { sessionId, prompt: [{ type: "text", text: state.mode }] })] : [];
  };
  function hear(message) {
    const { id, method, params, result } = message;
    const update = params?.update ?? {};
    const kind = kindOf(message);
    state.mode = update.currentModeId ?? update.configOptions?.[0].currentValue ?? state.mode;
    if (method === "session/request_permission") {
      return [{ id, result: { outcome: { outcome: "selected", optionId: state.mode } } }];
    }
    if (result && asked.get(id) === "initialize") return [send.open()];
    if (result?.sessionId && !sessionId) {
      sessionId = result.sessionId;
      return nextPrompt();
    }
    if (result?.stopReason || update.state === "idle") return nextPrompt();
    if (kind === "say" && wary && !state.cancelled && state.mode === "plan") {
      state.cancelled = true;
      return [send.cancel()];
    }
    // An echo of its own setting would keep it going for ever.
    seen[kind] = (seen[kind] ?? 0) + 1;
    return reactions[kind] && (seen[kind] <= 4 || !/mode|config/.test(kind)) ? [send[reactions[kind]]()] : [];
  }
  return { hello: ask("initialize", { protocolVersion: version }), hear };
}

/** An agent that queues what it has to write. `hear` takes the host's message. */
function agentFor({ version, turns, echo }) {
  const queue = [];
  let [sessions, prompts, questions, waits] = [0, 0, 0, false];
  const sessionId = "sess-4f9a1c-1";
  const notify = (sessionUpdate, fields) => ({
    method: "session/update",
    params: { sessionId, update: { sessionUpdate, ...fields } },
  });
  const write = {
    mode: (value) =>
      version === 1 ? notify("current_mode_update", { currentModeId: MODES[value] }) : write.config(value),
    config: (value) =>
      notify("config_option_update", { configOptions: [{ id: "mode", category: "mode", currentValue: MODES[value] }] }),
    usage: (value) => notify("usage_update", { used: value * 2, size: 9 }),
    title: (value) => notify("session_info_update", { title: `T${value}` }),
    commands: (value) => notify("available_commands_update", { availableCommands: [{ name: `c${value}` }] }),
    quota: (value) => ({ method: "quota/status_update", params: { value } }),
    say: () => notify("agent_message_chunk", { content: { type: "text", text: "Hm." } }),
    ask: () => ({
      id: `q${questions++}`,
      method: "session/request_permission",
      params: { sessionId, options: MODES.map((optionId) => ({ optionId, kind: "allow_once" })) },
    }),
  };
  const urgent = [];
  function hear({ id, method, params }) {
    if (!method) waits = false;
    else if (method === "initialize") urgent.push({ id, result: { protocolVersion: version } });
    else if (method === "session/new") urgent.push({ id, result: { sessionId: `sess-4f9a1c-${++sessions}` } });
    else if (method === "session/prompt") {
      const [during, after] = Object.values(turns[prompts++]).map((acts) =>
        acts.map(({ does, value }) => write[does](value)),
      );
      const stopReason = "end_turn";
      const start = version === 1 ? [] : [{ id, result: {} }, notify("state_update", { state: "running" })];
      const end =
        version === 1 ? { id, result: { stopReason } } : notify("state_update", { state: "idle", stopReason });
      queue.push(...start, ...during, end, ...after);
    } else if (id !== undefined) {
      const echoes = echo !== "never" && params.configId !== "model" ? [write.mode(1)] : [];
      urgent.push(...(echo === "before" ? [...echoes, { id, result: {} }] : [{ id, result: {} }, ...echoes]));
    }
  }
  function next() {
    const message = urgent.shift() ?? (waits ? undefined : queue.shift());
    waits ||= message?.method === "session/request_permission";
    return message;
  }
  return { hear, next };
}

/** The capture of a pair's conversation. */
export function converse(pair) {
  const [host, agent] = [hostOf(pair), agentFor(pair)];
  const lines = [];
  const log = (from, message) => lines.push({ from, line: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  const underWay = [host.hello];
  for (let round = 0, isQuiet = false; !isQuiet || underWay.length > 0; round++) {
    for (const message of underWay.splice(0)) {
      log("host", message);
      agent.hear(message);
    }
    for (let left = pair.lags[round % pair.lags.length]; left >= 0; left--) {
      const message = agent.next();
      isQuiet = !message;
      if (!message) break;
      log("agent", message);
      underWay.push(...host.hear(message));
    }
  }
  return lines;
}

/** Replays `recording` to a pair's host, and gives the verdict. */
export function replayTo(pair, recording) {
  const host = hostOf(pair);
  const { player, send } = agentOf(textSource(recording));
  const underWay = send(host.hello);
  while (underWay.length > 0) underWay.push(...send(...host.hear(underWay.shift())));
  return player.verdict;
}
