import type * as v1 from "@agentclientprotocol/sdk";
import type * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import type { ProtocolVersion } from "../../protocol/versions.ts";
import { FORMAT_VERSION, type Recording } from "../../recording/format.ts";
import { type RpcError, ScriptWriter } from "./script-writer.ts";
import { type AgentSetup, modeOption, type SessionSetup, SPELLINGS } from "./spellings.ts";

export interface ScriptOptions {
  /** The version to build for. The default is 1. */
  protocol?: ProtocolVersion;
  description?: string;
}

/**
 * Builds a script for either protocol version.
 * @example script((s) => s.initialize().newSession().prompt("Hi").say("Hello").endTurn())
 */
export function script(write: (script: ScriptBuilder) => unknown, options: ScriptOptions = {}): Recording {
  const { protocol = 1, description } = options;
  const builder = new ScriptBuilder(protocol);
  if (write(builder) instanceof Promise)
    throw new Error("acp-replay: a script is built at once, so its callback cannot be async.");
  const header = { acpReplay: FORMAT_VERSION, protocol, source: "script", ...(description && { description }) };
  return { header, steps: builder.steps };
}

/** The fields of a tool call that both versions spell alike. Diffs and terminals differ: send them with `update`. */
export type ToolFields = Omit<v1.ToolCallUpdate, "toolCallId" | "content"> & {
  content?: (v1.Content & { type: "content" })[];
};

const PERMISSION_OPTIONS: v1.PermissionOption[] = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "deny", name: "Deny", kind: "reject_once" },
];

/** Writes a script exchange by exchange. Any text may hold placeholders, such as `{{cwd}}`. */
export class ScriptBuilder extends ScriptWriter {
  readonly protocol: ProtocolVersion;
  /** The session that further steps belong to. */
  sessionId = "{{session.1}}";
  /** The latest tool call. */
  toolCallId = "{{tool.1}}";
  #setup: SessionSetup = {};
  #counts = { session: 0, message: 0, tool: 0 };
  /** The message that the last step added a chunk to. */
  #message = { kind: "", id: "", end: 0 };

  constructor(protocol: ProtocolVersion) {
    super();
    this.protocol = protocol;
  }

  /** The handshake. The host may describe itself as it likes. */
  initialize({ name = "scripted-agent", version = "1.0.0", capabilities }: AgentSetup = {}): this {
    const { hello, welcome } = SPELLINGS[this.protocol];
    const offered = capabilities ?? { loadSession: true, sessionCapabilities: { resume: {} } };
    return this.#open("initialize", hello).reply(welcome({ name, version }, offered));
  }

  /** The host opens a new session. */
  newSession(setup: SessionSetup = {}): this {
    this.sessionId = this.#newId("session");
    this.#open("session/new", { cwd: "{{cwd}}", mcpServers: [] });
    return this.reply({ sessionId: this.sessionId, ...this.#offer(setup) });
  }

  /** The host resumes the session, with no history. */
  resumeSession(setup: SessionSetup = {}): this {
    return this.#reopen("session/resume").#state("idle").reply(this.#offer(setup));
  }

  /** The host loads the session, and the agent replays what `history` adds. */
  loadSession(setup: SessionSetup = {}, history?: (script: this) => unknown): this {
    const { method, params } = SPELLINGS[this.protocol].load;
    this.#reopen(method, params);
    history?.(this);
    if (this.protocol === 2) this.update({ sessionUpdate: "replay_complete" });
    return this.#state("idle").reply(this.#offer(setup));
  }

  /** The host picks a mode, by the method that the session's offer calls for. */
  setMode(modeId: string): this {
    const option = this.#setup.configOptions?.find(({ category }) => category === "mode");
    if (option) return this.setOption(option.id, modeId);
    return this.expect("session/set_mode", { sessionId: this.sessionId, modeId }).reply();
  }

  /** The host sets a config option. The agent answers with all of them, and this one at `applied`. */
  setOption(configId: string, value: string | boolean, applied: string | boolean = value): this {
    const type = typeof value === "boolean" ? { type: "boolean" } : SPELLINGS[this.protocol].idValue;
    this.expect<string>("session/set_config_option", { sessionId: this.sessionId, configId, ...type, value });
    const configOptions = (this.#setup.configOptions ?? []).map((option) =>
      option.id === configId ? ({ ...option, currentValue: applied } as v1.SessionConfigOption) : option,
    );
    return this.reply(this.#offer({ configOptions }));
  }

  /** The host starts a turn with this prompt, or with any. */
  prompt(content: string | v1.ContentBlock[] = "{{any}}"): this {
    const prompt: v1.ContentBlock[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
    this.expect("session/prompt", { sessionId: this.sessionId, prompt });
    if (this.protocol === 1) return this;
    const messageId = this.#newId("message");
    return this.reply({ messageId })
      .update({ sessionUpdate: "user_message", messageId, content: prompt as v2.ContentBlock[] })
      .#state("running");
  }

  /** The agent says these chunks of text. */
  say(...chunks: string[]): this {
    return this.#chunks("agent_message_chunk", chunks);
  }

  /** The agent thinks these chunks of text. */
  think(...chunks: string[]): this {
    return this.#chunks("agent_thought_chunk", chunks);
  }

  /** The agent replays what the user once said, as history. */
  recall(...chunks: string[]): this {
    return this.#chunks("user_message_chunk", chunks);
  }

  /** The agent sends any session update, as it is given. */
  update(update: v1.SessionUpdate | v2.SessionUpdate): this {
    return this.notify<string>("session/update", { sessionId: this.sessionId, update });
  }

  /** The agent announces a tool call. */
  toolCall(call: ToolFields & { title: string }): this {
    this.toolCallId = this.#newId("tool");
    const sessionUpdate = SPELLINGS[this.protocol].newToolCall;
    return this.update({ sessionUpdate, toolCallId: this.toolCallId, status: "pending", ...call } as v1.SessionUpdate);
  }

  /** The agent changes its latest tool call. */
  toolUpdate(changes: ToolFields): this {
    return this.update({ sessionUpdate: "tool_call_update", toolCallId: this.toolCallId, ...changes });
  }

  /** The agent asks to run its latest tool call. The host answers, or cancels the turn while the question is open. */
  permission(answer: "allow" | "deny" | "any" | "cancel", options: v1.PermissionOption[] = PERMISSION_OPTIONS): this {
    const subject = SPELLINGS[this.protocol].subject({ toolCallId: this.toolCallId });
    this.#state("requires_action");
    this.request<string>("session/request_permission", { sessionId: this.sessionId, ...subject, options });
    if (answer === "cancel") return this.cancel().expectReply({ outcome: { outcome: "cancelled" } });
    const { optionId } = options.find(({ kind }) => kind.startsWith("allow") === (answer !== "deny")) ?? {};
    if (optionId === undefined) throw new Error(`acp-replay: no option of this permission request means "${answer}".`);
    this.expectReply({ outcome: { outcome: "selected", optionId } });
    return this.with(answer === "any" ? { match: "method" } : {}).#state("running");
  }

  /** The agent reads a file through the host, and gets `content`. Only v1 has this. */
  readFile(path: string, content: string): this {
    return this.#onlyV1("readFile")
      .request("fs/read_text_file", { sessionId: this.sessionId, path })
      .expectReply({ content });
  }

  /** The agent writes a file through the host. Only v1 has this. */
  writeFile(path: string, content: string): this {
    return this.#onlyV1("writeFile")
      .request("fs/write_text_file", { sessionId: this.sessionId, path, content })
      .expectReply();
  }

  /** The host cancels the turn. Follow it with `endTurn("cancelled")`. */
  cancel(): this {
    return this.expectNotification("session/cancel", { sessionId: this.sessionId });
  }

  /** The agent ends the turn. `extra` goes beside the stop reason: `_meta`, `usage`. */
  endTurn(stopReason: v1.StopReason = "end_turn", extra: object = {}): this {
    const ending = { stopReason, ...extra };
    return this.protocol === 1 ? this.reply(ending) : this.#state("idle", ending);
  }

  /** The agent ends the turn with an error. */
  failTurn(error: RpcError): this {
    return this.protocol === 1 ? this.reject(error) : this.#state("idle", { stopReason: "error", error });
  }

  #onlyV1(name: string): this {
    if (this.protocol === 1) return this;
    throw new Error(`acp-replay: v2 has no file requests. Call ${name} only where \`protocol\` is 1.`);
  }

  #open(method: string, params: object): this {
    return this.expect(method, params).with({ match: "intent" });
  }

  #reopen(method: string, params?: object): this {
    this.#counts.session ||= 1;
    return this.#open(method, { sessionId: this.sessionId, cwd: "{{cwd}}", mcpServers: [], ...params });
  }

  #offer(setup: SessionSetup): object {
    const { modes, configOptions } = setup;
    this.#setup = this.protocol === 2 && modes && !configOptions ? { configOptions: [modeOption(modes)] } : setup;
    return SPELLINGS[this.protocol].settings(this.#setup);
  }

  #state(state: string, extra?: object): this {
    return this.protocol === 1
      ? this
      : this.update({ sessionUpdate: "state_update", state, ...extra } as v2.SessionUpdate);
  }

  #chunks(kind: `${"agent_message" | "agent_thought" | "user_message"}_chunk`, chunks: string[]): this {
    const goesOn = this.#message.kind === kind && this.steps.slice(this.#message.end).every((step) => "wait" in step);
    const id = goesOn ? this.#message.id : this.#newId("message");
    for (const text of chunks) {
      this.update({ sessionUpdate: kind, messageId: id, content: { type: "text", text } } as v1.SessionUpdate);
    }
    this.#message = { kind, id, end: this.steps.length };
    return this;
  }

  #newId(kind: "session" | "message" | "tool"): string {
    return `{{${kind}.${++this.#counts[kind]}}}`;
  }
}
