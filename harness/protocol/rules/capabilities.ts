import { asArray, asObject, type Json } from "../../wire/json.ts";
import { otherSide } from "../../wire/message.ts";
import {
  ADDITIONAL_DIRECTORIES,
  BOOLEAN_OPTIONS,
  type Capability,
  FOR_BLOCK,
  FOR_METHOD,
  FOR_TRANSPORT,
  FOR_UPDATE,
  inBoth,
  lacks,
  SYSTEM_PROMPT,
  SYSTEM_PROMPT_OVERRIDE,
} from "../capabilities.ts";
import type { Connection, Frame } from "../connection.ts";
import { CODES } from "../error-codes.ts";
import type { Rule, RuleComplaint } from "../rule.ts";
import { methodOf } from "../schema.ts";

const SETUP = ["session/new", "session/load", "session/resume", "session/fork"];

export const CAPABILITY_RULES: Rule[] = [
  {
    id: "capability.method",
    level: "MUST",
    blames: "either",
    spec: "initialization#capabilities",
    requires: "An optional method is called only if the peer advertised it.",
    masks: true,
    watch(on, { connection }) {
      on.call([], (frame) => need(connection, frame, frame.method, FOR_METHOD.get(frame.method)));
      on.call(["elicitation/create"], (frame) => {
        const { mode } = frame.body;
        const path = mode === "form" || mode === "url" ? `elicitation.${mode}` : "elicitation";
        return need(connection, frame, "this elicitation", inBoth(path));
      });
    },
  },
  {
    id: "capability.content",
    level: "MUST",
    blames: "host",
    spec: "initialization#agent-capabilities",
    requires:
      "Rich prompt content, MCP transports, extra folders and system prompts go only to an agent that advertised them.",
    watch(on, { connection }) {
      on.call(["session/prompt"], (frame) => needForEach(connection, frame, frame.body.prompt, "a block", FOR_BLOCK));
      on.call(SETUP, (frame) => {
        const { mcpServers, additionalDirectories, systemPrompt } = frame.body;
        const promptNeeds = asObject(systemPrompt).mode === "override" ? SYSTEM_PROMPT_OVERRIDE : SYSTEM_PROMPT;
        return (
          needForEach(connection, frame, mcpServers, "an MCP server", FOR_TRANSPORT) ||
          (asArray(additionalDirectories).length > 0 &&
            need(connection, frame, "additionalDirectories", ADDITIONAL_DIRECTORIES)) ||
          (systemPrompt != null && need(connection, frame, "systemPrompt", promptNeeds))
        );
      });
    },
  },
  {
    id: "capability.update",
    level: "MUST",
    blames: "agent",
    spec: "initialization#client-capabilities",
    requires: "Optional updates, boolean options, skills and terminal logins go only to a host that advertised them.",
    watch(on, { connection }) {
      const booleans = new Map([["boolean", BOOLEAN_OPTIONS]]);
      const skills = new Map([["skill", { 2: "session.commands.skill" }]]);
      const logins = new Map([["terminal", inBoth("auth.terminal")]]);
      const judgeLists = (frame: Frame): RuleComplaint => {
        const { configOptions, availableCommands } = frame.update ?? frame.body;
        return (
          needForEach(connection, frame, configOptions, "an option", booleans) ||
          needForEach(connection, frame, availableCommands, "a command", skills)
        );
      };
      on.update([...FOR_UPDATE.keys()] as string[], (frame) =>
        need(connection, frame, frame.updateKind, FOR_UPDATE.get(frame.updateKind)),
      );
      on.update(["config_option_update", "available_commands_update"], judgeLists);
      on.result([...SETUP, "session/set_config_option", "session/options"], judgeLists);
      on.result(["initialize"], (frame) =>
        needForEach(connection, frame, frame.body.authMethods, "an auth method", logins),
      );
    },
  },
  {
    id: "capability.not-honoured",
    level: "MUST",
    blames: "either",
    spec: "initialization#capabilities",
    requires: "A method that is part of the baseline, or was advertised, is not answered with -32601.",
    watch(on, { connection }) {
      on.error([...FOR_METHOD.keys()] as string[], ({ from, method, message, version }) => {
        const capability = FOR_METHOD.get(method);
        const known = methodOf(method, version);
        if (asObject(message.error).code !== CODES.noMethod || known?.sender !== otherSide(from)) return;
        if (!connection.agent || lacks(connection[from], capability, version)) return;
        return `${method} is ${capability?.[version] ? "advertised" : "required"}, and is answered with "method not found"`;
      });
    },
  },
];

function need(
  connection: Connection,
  { from, version }: Frame,
  what: string | undefined,
  capability: Capability | undefined,
): RuleComplaint {
  const peer = otherSide(from);
  const path = lacks(connection[peer], capability, version);
  return path && `${what} needs the capability ${path}, which the ${peer} did not advertise`;
}

function needForEach(
  connection: Connection,
  frame: Frame,
  items: Json | undefined,
  what: string,
  byType: ReadonlyMap<unknown, Capability>,
): RuleComplaint {
  for (const item of asArray(items)) {
    const { type } = asObject(item);
    const verdict = byType.has(type) && need(connection, frame, `${what} of type ${type}`, byType.get(type));
    if (verdict) return verdict;
  }
  return undefined;
}
