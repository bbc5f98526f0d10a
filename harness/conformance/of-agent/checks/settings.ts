import { randomUUID } from "node:crypto";
import { CODES } from "../../../protocol/error-codes.ts";
import { setModeCall, setOptionCall } from "../../../protocol/host-messages.ts";
import type { Session } from "../../../protocol/session.ts";
import { configIdOf, configValuesOf } from "../../../protocol/versions.ts";
import { asArray, asObject, type JsonObject } from "../../../wire/json.ts";
import { fail, quote, skip, warn } from "../../verdict.ts";
import type { AgentUnderTest } from "../agent-under-test.ts";
import { accepted, refusedWith } from "../answers.ts";
import type { AgentCheck } from "../define.ts";

const SET_OPTION = "session/set_config_option";
const MADE_UP = "acp-replay-made-up";

export const SETTINGS: readonly AgentCheck[] = [
  {
    id: "settings/mode",
    level: { 1: "MUST" },
    requires: "It switches to a mode that it offers.",
    spec: "session-modes",
    tck: "MODES-002",
    async run(agent) {
      agent.needs("session");
      if (!agent.survey.created.modes) skip("The agent offers no modes.");
      const { host, id: sessionId } = await agent.session();
      const { modeIds = [], currentModeId } = host.peer.connection.sessions.get(sessionId) as Session;
      // Going back keeps an agent that saves the choice as it was.
      for (const modeId of [...modeIds.filter((mode) => mode !== currentModeId).slice(0, 1), currentModeId]) {
        accepted(await host.call("session/set_mode", { sessionId, modeId }), `the mode ${quote(modeId)}`);
      }
      await host.caughtUp();
    },
  },
  {
    id: "settings/option",
    level: "MUST",
    requires: "Setting an option gives the whole list, with the new value.",
    spec: "session-config-options",
    tck: "CONFIG-002 CONFIG-206 CONFIG-211 CONFIG-212",
    async run(agent) {
      const option = selectOf(agent) ?? skip("The agent offers no option with a choice of values.");
      const { host, id } = await agent.session();
      const values = configValuesOf(option);
      const isCurrent = (value: string): boolean => value === option.currentValue;
      for (const value of [...values.filter((one) => !isCurrent(one)).slice(0, 1), ...values.filter(isCurrent)]) {
        const response = await host.call(...setOptionCall(agent.version, id, configIdOf(option), value));
        const listed = asArray(accepted(response, `the value ${quote(value)}`).configOptions).map(asObject);
        const now = listed.find((one) => configIdOf(one) === configIdOf(option))?.currentValue;
        if (now !== value) fail(`Set to ${quote(value)}, the option is listed with ${quote(now)}.`, response);
      }
      const order = host.peer.received.map(({ updateKind, method }) => updateKind ?? method);
      if (agent.version === 2 && !order.slice(0, order.indexOf(SET_OPTION)).includes("config_option_update")) {
        warn("No `config_option_update` came before the result.");
      }
    },
  },
  {
    id: "settings/bad-request",
    level: "SHOULD",
    provokes: true,
    requires: "It refuses an unknown mode, option or value with -32602, and an unknown session with -32002.",
    spec: "session-config-options",
    tck: "v1:ERROR-007 ERROR-004 CONFIG-207 CONFIG-208 CONFIG-209",
    waives: ["session.unknown-accepted"],
    async run(agent) {
      const { version, survey } = agent;
      const option = selectOf(agent);
      if (!option && !survey.created.modes) skip("The agent offers no modes and no options.");
      const { host, id } = await agent.session();
      const expect = async (code: number, method: string, params: JsonObject, what: string): Promise<void> =>
        void refusedWith(code, await host.call(method, params), `an unknown ${what}`);
      const { invalidParams, notFound } = CODES;
      if (survey.created.modes) await expect(invalidParams, ...setModeCall(id, MADE_UP), "mode");
      if (!option) return;
      const [, valid] = setOptionCall(version, id, configIdOf(option), option.currentValue as string);
      await expect(invalidParams, SET_OPTION, { ...valid, value: MADE_UP }, "value");
      await expect(invalidParams, SET_OPTION, { ...valid, configId: MADE_UP }, "option");
      const kept = host.peer.connection.sessions.get(id)?.configOption(configIdOf(option))?.currentValue;
      if (kept !== option.currentValue) fail(`A change that the agent refused set the option to ${quote(kept)}.`);
      await expect(notFound, SET_OPTION, { ...valid, sessionId: randomUUID() }, "session");
    },
  },
];

/** An option with a choice. A model comes last: a switch may call the provider, and changes the other options. */
function selectOf(agent: AgentUnderTest): JsonObject | undefined {
  agent.needs("session");
  const options = asArray(agent.survey.created.configOptions).map(asObject);
  const selects = options.filter((option) => configValuesOf(option).length > 1);
  return selects.find(({ category }) => category !== "model") ?? selects[0];
}
