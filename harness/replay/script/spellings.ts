import type * as v1 from "@agentclientprotocol/sdk";
import type * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import type { ProtocolVersion } from "../../protocol/versions.ts";

/** What a scripted agent says of itself. */
export interface AgentSetup {
  name?: string;
  version?: string;
  /** In v1's form. The default offers to load and to resume, which every v2 agent does. */
  capabilities?: v1.AgentCapabilities;
}

/** What a session offers, in v1's form. In v2, `modes` become the config option `mode`. */
export interface SessionSetup {
  modes?: v1.SessionModeState;
  configOptions?: v1.SessionConfigOption[];
}

/** The messages that the two versions spell differently. */
interface VersionSpelling {
  hello: v1.InitializeRequest | v2.InitializeRequest;
  welcome(info: v1.Implementation, capabilities: v1.AgentCapabilities): v1.InitializeResponse | v2.InitializeResponse;
  settings(setup: SessionSetup): SessionSetup | { configOptions?: v2.SessionConfigOption[] };
  /** What `session/set_config_option` carries beside a value that is an id. */
  idValue: { type?: "id" };
  load: { method: string; params: object };
  newToolCall: "tool_call" | "tool_call_update";
  subject(toolCall: v1.ToolCallUpdate): object;
}

const HOST = { name: "{{any}}", version: "{{version}}" };

export const SPELLINGS: Record<ProtocolVersion, VersionSpelling> = {
  1: {
    hello: {
      protocolVersion: 1,
      clientInfo: HOST,
      clientCapabilities: {
        fs: { readTextFile: true, writeTextFile: true },
        terminal: true,
        elicitation: { form: {} },
      },
    },
    welcome: (agentInfo, agentCapabilities) => ({ protocolVersion: 1, agentInfo, agentCapabilities }),
    settings: (setup) => setup,
    idValue: {},
    load: { method: "session/load", params: {} },
    newToolCall: "tool_call",
    subject: (toolCall) => ({ toolCall }),
  },
  2: {
    hello: { protocolVersion: 2, info: HOST, capabilities: { elicitation: { form: {} } } },
    welcome: (info) => ({ protocolVersion: 2, info, capabilities: { session: {} } }),
    settings: ({ configOptions }) =>
      configOptions
        ? {
            configOptions: configOptions.map(
              ({ id, ...rest }) => ({ configId: id, ...rest }) as v2.SessionConfigOption,
            ),
          }
        : {},
    idValue: { type: "id" },
    load: { method: "session/resume", params: { replayFrom: { type: "start" } } },
    newToolCall: "tool_call_update",
    subject: (toolCall) => ({ title: toolCall.title ?? "Run the tool", subject: { type: "tool_call", toolCall } }),
  },
};

/** The config option that stands for v1's `modes`. */
export function modeOption({ currentModeId, availableModes }: v1.SessionModeState): v1.SessionConfigOption {
  const options = availableModes.map(({ id, name }) => ({ value: id, name }));
  return { id: "mode", name: "Mode", category: "mode", type: "select", currentValue: currentModeId, options };
}
