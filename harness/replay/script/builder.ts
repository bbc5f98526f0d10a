import type * as v1 from "@agentclientprotocol/sdk";
import type * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import * as fromAgent from "../../protocol/agent-messages.ts";
import * as fromHost from "../../protocol/host-messages.ts";
import type { ProtocolVersion, Speaker } from "../../protocol/versions.ts";
import { FORMAT_VERSION, type Recording } from "../../recording/format.ts";
import type { Json, JsonObject } from "../../wire/json.ts";
import type { Message } from "../../wire/message.ts";
import { type RpcError, ScriptWriter } from "./script-writer.ts";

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

const HOST = { name: "{{any}}", version: "{{version}}" };
const HOST_CAPABILITIES = {
  1: { fs: { readTextFile: true, writeTextFile: true }, terminal: true, elicitation: { form: {} } },
  2: { elicitation: { form: {} } },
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
    const hello = fromHost.initializeParams(this.protocol, HOST, HOST_CAPABILITIES[this.protocol]);
    const offered = capabilities ?? { loadSession: true, sessionCapabilities: { resume: {} } };
    return this.#open("initialize", hello).reply(fromAgent.initializeResult(this.protocol, { name, version }, offered));
  }

  /** The host opens a new session. */
  newSession(setup: SessionSetup = {}): this {
    this.sessionId = this.#newId("session");
    this.#open("session/new", fromHost.openParams("{{cwd}}"));
    return this.reply({ sessionId: this.sessionId, ...this.#offer(setup) });
  }

  /** The host resumes the session, with no history. */
  resumeSession(setup: SessionSetup = {}): this {
    return this.#open("session/resume", this.#reopenParams()).#reopened(setup, false);
  }

  /** The host loads the session, and the agent replays what `history` adds. */
  loadSession(setup: SessionSetup = {}, history?: (script: this) => unknown): this {
    this.#open(...fromHost.replayCall(this.protocol, this.#reopenParams()));
    history?.(this);
    return this.#reopened(setup, true);
  }

  /** The host picks a mode, by the method that the session's offer calls for. */
  setMode(modeId: string): this {
    const option = this.#setup.configOptions?.find(({ category }) => category === "mode");
    if (option) return this.setOption(option.id, modeId);
    return this.expect(...fromHost.setModeCall(this.sessionId, modeId)).reply();
  }

  /** The host sets a config option. The agent answers with all of them, and this one at `applied`. */
  setOption(configId: string, value: string | boolean, applied: string | boolean = value): this {
    this.expect(...fromHost.setOptionCall(this.protocol, this.sessionId, configId, value));
    const configOptions = (this.#setup.configOptions ?? []).map((option) =>
      option.id === configId ? ({ ...option, currentValue: applied } as v1.SessionConfigOption) : option,
    );
    return this.reply(this.#offer({ configOptions }));
  }

  /** The host starts a turn with this prompt, or with any. */
  prompt(content: string | v1.ContentBlock[] = "{{any}}"): this {
    const prompt = typeof content === "string" ? [fromHost.textBlock(content)] : (content as Json[]);
    this.expect(...fromHost.promptCall(this.sessionId, prompt));
    return this.protocol === 1
      ? this
      : this.#send(...fromAgent.turnStart(this.#prompt, this.#newId("message"), prompt));
  }

  /** The agent says these chunks of text. */
  say(...chunks: string[]): this {
    return this.#chunks("agent", chunks);
  }

  /** The agent thinks these chunks of text. */
  think(...chunks: string[]): this {
    return this.#chunks("thought", chunks);
  }

  /** The agent replays what the user once said, as history. */
  recall(...chunks: string[]): this {
    return this.#chunks("user", chunks);
  }

  /** The agent sends any session update, as it is given. */
  update(update: v1.SessionUpdate | v2.SessionUpdate): this {
    return this.#update(update);
  }

  /** The agent announces a tool call. */
  toolCall(call: ToolFields & { title: string }): this {
    this.toolCallId = this.#newId("tool");
    return this.#update(fromAgent.newToolCall(this.protocol, this.toolCallId, { status: "pending", ...call }));
  }

  /** The agent changes its latest tool call. */
  toolUpdate(changes: ToolFields): this {
    return this.#update(fromAgent.toolCallUpdate(this.toolCallId, changes));
  }

  /** The agent asks to run its latest tool call. The host answers, or cancels the turn while the question is open. */
  permission(answer: "allow" | "deny" | "any" | "cancel", options: v1.PermissionOption[] = PERMISSION_OPTIONS): this {
    this.#state("requires_action");
    this.request(...fromAgent.permissionCall(this.#prompt, { toolCallId: this.toolCallId }, options));
    if (answer === "cancel") return this.cancel().expectReply(fromHost.permissionResult());
    const { optionId } = options.find(({ kind }) => kind.startsWith("allow") === (answer !== "deny")) ?? {};
    if (optionId === undefined) throw new Error(`acp-replay: no option of this permission request means "${answer}".`);
    this.expectReply(fromHost.permissionResult({ optionId }));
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
    return this.expectNotification(...fromHost.cancelCall(this.sessionId));
  }

  /** The agent ends the turn. `extra` goes beside the stop reason: `_meta`, `usage`. */
  endTurn(stopReason: v1.StopReason = "end_turn", extra: object = {}): this {
    return this.#send(fromAgent.turnEnd(this.#prompt, { stopReason, ...extra }));
  }

  /** The agent ends the turn with an error. */
  failTurn(error: RpcError): this {
    return this.#send(fromAgent.turnFailure(this.#prompt, { ...error } as JsonObject));
  }

  #onlyV1(name: string): this {
    if (this.protocol === 1) return this;
    throw new Error(`acp-replay: v2 has no file requests. Call ${name} only where \`protocol\` is 1.`);
  }

  #open(method: string, params: object): this {
    return this.expect(method, params).with({ match: "intent" });
  }

  #reopenParams(): JsonObject {
    this.#counts.session ||= 1;
    return { sessionId: this.sessionId, ...fromHost.openParams("{{cwd}}") };
  }

  #reopened(setup: SessionSetup, replayed: boolean): this {
    for (const update of fromAgent.reopenedUpdates(this.protocol, replayed)) this.#update(update);
    return this.reply(this.#offer(setup));
  }

  #offer(setup: SessionSetup): object {
    const { modes, configOptions } = setup;
    this.#setup = this.protocol === 2 && modes && !configOptions ? { configOptions: [modeOption(modes)] } : setup;
    if (this.protocol === 1) return setup;
    return this.#setup.configOptions ? { configOptions: fromAgent.configOptionsIn(2, this.#setup.configOptions) } : {};
  }

  /** It has no id, since an answer goes to the latest open request. */
  get #prompt(): fromAgent.PromptAddress {
    return { version: this.protocol, sessionId: this.sessionId };
  }

  #send(...messages: Message[]): this {
    for (const message of messages) {
      if (message.method) this.step({ agent: message });
      else if (message.error) this.reject(message.error as unknown as RpcError);
      else this.reply(message.result as JsonObject);
    }
    return this;
  }

  #update(update: object): this {
    return this.#send(fromAgent.updateMessage(this.sessionId, update));
  }

  #state(state: "running" | "requires_action"): this {
    return this.protocol === 1 ? this : this.#update(fromAgent.stateUpdate(state));
  }

  #chunks(kind: Speaker, chunks: string[]): this {
    const goesOn = this.#message.kind === kind && this.steps.slice(this.#message.end).every((step) => "wait" in step);
    const id = goesOn ? this.#message.id : this.#newId("message");
    for (const text of chunks) this.#update(fromAgent.textChunk(text, kind, id));
    this.#message = { kind, id, end: this.steps.length };
    return this;
  }

  #newId(kind: "session" | "message" | "tool"): string {
    return `{{${kind}.${++this.#counts[kind]}}}`;
  }
}

/** The config option that stands for v1's `modes`. */
function modeOption({ currentModeId, availableModes }: v1.SessionModeState): v1.SessionConfigOption {
  const options = availableModes.map(({ id, name }) => ({ value: id, name }));
  return { id: "mode", name: "Mode", category: "mode", type: "select", currentValue: currentModeId, options };
}
