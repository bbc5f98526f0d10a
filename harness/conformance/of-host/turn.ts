import { within } from "../../live/deadline.ts";
import * as fromAgent from "../../protocol/agent-messages.ts";
import type { Frame } from "../../protocol/connection.ts";
import type { ProtocolVersion } from "../../protocol/versions.ts";
import { spell } from "../../wire/excerpt.ts";
import { asObject, asString, type Json, type JsonObject } from "../../wire/json.ts";
import type { Message } from "../../wire/message.ts";
import type { Peer } from "../peer.ts";
import { fail } from "../verdict.ts";

/** The agent's usual answer: one word, which survives a host's wrapping, quoting and colouring. */
export const ANSWER = "Kumquat4417";

/** Permission options, as option id → kind. */
export type PermissionOptions = Record<string, "allow_once" | "allow_always" | "reject_once" | "reject_always">;

const TOOL = { title: "Run the tests", kind: "execute" };
const YES_OR_NO: PermissionOptions = { "opt-31": "allow_once", "opt-87": "reject_once" };

/** The process that the host started as its agent. Each order is carried out after the one before. */
export interface FakeAgentProcess {
  pid: number;
  write(bytes: Buffer): void;
  log(text: string): void;
  pause(ms: number): void;
  exit(code: number): void;
  /** Exits once its input has ended, as it does by itself unless the setup says otherwise. */
  leave(): void;
}

/** The agent's side of one prompt, with the same verbs for v1 and v2. */
export class FakeTurn implements fromAgent.PromptAddress {
  readonly prompt: Frame;
  readonly peer: Peer;
  readonly process: FakeAgentProcess;
  readonly version: ProtocolVersion;
  readonly sessionId: string;
  readonly id: Json | undefined;
  #begun = false;
  #count = 0;

  constructor(prompt: Frame, peer: Peer, process: FakeAgentProcess) {
    this.prompt = prompt;
    this.peer = peer;
    this.process = process;
    this.version = peer.connection.version;
    this.sessionId = asString(prompt.body.sessionId) ?? "";
    this.id = prompt.message.id;
  }

  get cancelled(): boolean {
    return this.prompt.turn?.cancelled === true;
  }

  get open(): boolean {
    return this.prompt.session?.turns.some((turn) => turn === this.prompt.turn) === true;
  }

  /** Accepts the prompt, which v2 asks for before any output. */
  begin(): void {
    if (this.#begun || this.version === 1) return;
    this.#begun = true;
    for (const message of fromAgent.turnStart(this, this.#newId("user"), this.prompt.body.prompt))
      this.peer.send(message);
  }

  /** Sends messages in one write. */
  send(...messages: Message[]): void {
    this.begin();
    this.peer.send(...messages);
  }

  update(update: JsonObject): void {
    this.send(fromAgent.updateMessage(this.sessionId, update));
  }

  say(text: string): void {
    this.send(this.textMessage(text));
  }

  end(stopReason: string = this.cancelled ? "cancelled" : "end_turn"): void {
    this.send(this.endMessage({ stopReason }));
  }

  /** Says `text` and ends. */
  answer(text: string = ANSWER): void {
    this.say(`${text}\n`);
    this.end();
  }

  /** Ends with an error. */
  break(error: JsonObject): void {
    this.send(fromAgent.turnFailure(this, error));
  }

  textMessage(text: string, fields: JsonObject = {}): Message {
    return fromAgent.updateMessage(this.sessionId, {
      ...fromAgent.textChunk(text, "agent", `answer-${this.prompt.line}`),
      ...fields,
    });
  }

  endMessage(fields: JsonObject = { stopReason: "end_turn" }): Message {
    return fromAgent.turnEnd(this, fields);
  }

  /** Announces a tool call, and gives its id. */
  startTool(fields: JsonObject = {}): string {
    const toolCallId = this.#newId("call");
    this.update(fromAgent.newToolCall(this.version, toolCallId, { ...TOOL, status: "pending", ...fields }));
    return toolCallId;
  }

  updateTool(toolCallId: string, fields: JsonObject): void {
    this.update(fromAgent.toolCallUpdate(toolCallId, fields));
  }

  /** Sends a request about this session, and gives the response. Any answer that no request waits for fails at once. */
  ask(method: string, params: JsonObject = {}, id?: Json): Promise<Frame> {
    this.begin();
    const answer = this.peer.answerTo(this.peer.request(method, { sessionId: this.sessionId, ...params }, id));
    const isStray = ({ kind, request, message }: Frame): boolean =>
      kind === "response" && !request && message.id != null;
    const stray = this.peer.waitFor("stray answer", isStray).then(
      (frame) => fail(`The host answered with the id ${spell(frame.message.id)}, which was not open.`, frame),
      () => answer,
    );
    const first = Promise.race([answer, stray]);
    first.catch(() => {});
    return first;
  }

  /** Asks about a new tool call, which goes by the answer. */
  permission(options: PermissionOptions = YES_OR_NO, id?: Json): Promise<Frame> {
    const toolCall = { toolCallId: this.startTool(), ...TOOL };
    const offered = Object.entries(options).map(([optionId, kind], index) => ({
      optionId,
      name: `Choice ${index + 1}`,
      kind,
    }));
    const answer = this.ask(...fromAgent.permissionCall(this, toolCall, offered), id);
    answer.then(
      (frame) => {
        const allowed = options[String(asObject(frame.body.outcome).optionId)]?.startsWith("allow");
        this.updateTool(toolCall.toolCallId, { status: allowed ? "completed" : "failed" });
      },
      () => {},
    );
    return answer;
  }

  /** Sends a request that no host knows. Its answer proves that the host has read everything before it. */
  async sync(): Promise<boolean> {
    this.begin();
    return this.hears(this.peer.request("_acp-replay/sync", {}));
  }

  /** Whether a request is answered in half the usual time. It serves where going on without one is no failure. */
  async hears(request: Frame): Promise<boolean> {
    const answer = this.peer.answerTo(request);
    return (await within(this.peer.timeoutMs() / 2, answer).catch(() => undefined)) !== undefined;
  }

  #newId(kind: string): string {
    return `${kind}-${this.prompt.line}-${++this.#count}`;
  }
}
