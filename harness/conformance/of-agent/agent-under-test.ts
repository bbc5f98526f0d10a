import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { classify } from "../../classify/classify.ts";
import type { TurnResult } from "../../classify/result.ts";
import { type ProcessTree, spawnTree } from "../../live/process-tree.ts";
import { lacks } from "../../protocol/capabilities.ts";
import { type ProtocolVersion, peerOf } from "../../protocol/versions.ts";
import type { Entry } from "../../wire/entry.ts";
import type { JsonObject } from "../../wire/json.ts";
import { MAX_WIRE_LINE_BYTES } from "../../wire/limits.ts";
import { type CheckSubject, skip } from "../check.ts";
import { Peer } from "../peer.ts";
import { FakeHost } from "./fake-host.ts";
import type { Launcher, Stage, StageNeeds } from "./launcher.ts";
import { NOTES, NOTES_FILE } from "./prompts.ts";
import { FEATURES, type Feature } from "./requests.ts";
import { STEP_CHECKS, STEPS, type Survey, type SurveyStep } from "./steps.ts";

export interface AgentSettings {
  launcher: Launcher;
  timeoutMs: number;
  authMethod?: string | undefined;
}

const PROVIDER_CAUSES: readonly (string | undefined)[] = ["api", "rate_limit", "usage_limit", "billing", "auth"];
const STDERR_CHARACTERS = 256 * 1024;
const MAX_ENTRIES = 200_000;
/** After an exit, how long a descendant that holds stdout open can keep us reading. */
const DRAIN_MS = 1000;

/** An agent as one check sees it. No process starts until the check asks for one. */
export class AgentUnderTest implements CheckSubject {
  readonly entries: Entry[] = [];
  readonly survey: Survey;
  readonly version: ProtocolVersion;
  readonly launcher: Launcher;
  readonly timeoutMs: number;
  readonly authMethod: string | undefined;
  #stage: Stage | undefined;
  #running: { tree: ProcessTree; peer: Peer } | undefined;
  #stderr = "";

  constructor({ launcher, timeoutMs, authMethod }: AgentSettings, survey: Survey) {
    this.survey = survey;
    this.version = survey.version;
    this.launcher = launcher;
    this.timeoutMs = timeoutMs;
    this.authMethod = authMethod;
  }

  /** These three exist once a process has started. */
  get stage(): Stage {
    return this.#stage as Stage;
  }

  get workspace(): string {
    return this.stage.workspace;
  }

  get tree(): ProcessTree {
    return this.#running?.tree as ProcessTree;
  }

  /** How long the agent has to go after its stdin closes. */
  get graceMs(): number {
    return this.timeoutMs / 3;
  }

  has(feature: Feature): boolean {
    return this.#lacks(feature) === undefined;
  }

  /** Skips the check unless the agent advertises the feature. */
  offers(feature: Feature): void {
    if (!this.has(feature)) skip(`The agent does not advertise ${this.#lacks(feature)}.`);
  }

  /** Skips the check if the agent could not get through `step` in a plain conversation. */
  needs(step: SurveyStep): void {
    const { stuck } = this.survey;
    if (stuck && STEPS.indexOf(stuck.at) <= STEPS.indexOf(step)) {
      skip(`It builds on v${this.version}/${STEP_CHECKS[stuck.at]}, which did not pass.`);
    }
  }

  /** Starts a process, and sends it nothing. One that still runs is ended first; HOME and the workspace stay. */
  async start(needs: StageNeeds = {}): Promise<FakeHost> {
    if (this.#running) {
      this.tree.stdin.end();
      await this.exitsWithin(this.graceMs);
      await this.#stop();
    } else {
      this.#stage = await this.launcher.stage(needs);
      writeFileSync(join(this.workspace, NOTES_FILE), NOTES);
    }
    if (this.entries.length > 0) this.#note({ kind: "restart" });
    const tree = await spawnTree(this.stage.argv, this.stage);
    const write = (bytes: Buffer): void => void tree.stdin.write(bytes);
    const peer = new Peer({ side: "host", write, entries: this.entries, timeoutMs: () => this.timeoutMs });
    this.#running = { tree, peer };
    this.#read(tree, peer);
    return new FakeHost(this, peer);
  }

  /** Starts a process and shakes hands. */
  async connect(capabilities?: JsonObject, needs?: StageNeeds): Promise<FakeHost> {
    const link = await this.start(needs);
    await link.initialize(capabilities);
    await link.login();
    return link;
  }

  /** Starts a process and creates a session in it. */
  async session(capabilities?: JsonObject, needs?: StageNeeds): Promise<{ link: FakeHost; id: string }> {
    const link = await this.connect(capabilities, needs);
    return { link, id: await link.newSession() };
  }

  /** Whether the program exits in time. Its last output has been read by then. */
  async exitsWithin(ms: number): Promise<boolean> {
    const exited = await Promise.race([this.tree.exited, delay(ms, undefined, { ref: false })]);
    if (exited) await drained(this.tree);
    return exited !== undefined;
  }

  /** How the last turn ended, read as a careful host would. */
  lastResult(): TurnResult | undefined {
    return classify(this.entries, { dialect: this.launcher.dialect(peerOf(this.survey.hello).name) }).at(-1);
  }

  /** Whether the last turn failed for a cause outside the agent. */
  providerFailed(): boolean {
    return !this.launcher.scripted && PROVIDER_CAUSES.includes(this.lastResult()?.cause);
  }

  /** Takes the survey's conversation as the start of this check's own. */
  adoptSurvey(): void {
    for (const entry of this.survey.entries) this.entries.push(entry);
    this.#stderr = this.survey.stderr;
  }

  output(): string {
    return this.#stderr;
  }

  async close(): Promise<void> {
    await this.#stop();
    await this.#stage?.close();
  }

  #lacks(feature: Feature): string | undefined {
    return lacks(peerOf(this.survey.hello), FEATURES[feature], this.version);
  }

  #read(tree: ProcessTree, peer: Peer): void {
    let bytes = 0;
    tree.stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > 2 * MAX_WIRE_LINE_BYTES || this.entries.length > MAX_ENTRIES) peer.end("the agent flooded stdout");
      if (!peer.ended) peer.receive(chunk);
    });
    tree.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_CHARACTERS);
    });
    void tree.exited.then(async ({ code, signal }) => {
      await drained(tree);
      if (peer.ended) return;
      peer.end(signal ? `the agent died of ${signal}` : `the agent exited with ${code}`);
      this.#note({ kind: "exit", code });
    });
  }

  async #stop(): Promise<void> {
    const count = this.entries.length;
    this.#running?.peer.end("the check is over");
    // A line that we cut off ourselves is no fault of the agent's.
    this.entries.length = count;
    await this.#running?.tree.end(0);
  }

  #note(what: { kind: "restart" } | { kind: "exit"; code: number }): void {
    this.entries.push({ ...what, line: this.entries.length + 1, at: new Date().toISOString() });
  }
}

function drained(tree: ProcessTree): Promise<unknown> {
  return Promise.race([tree.closed, delay(DRAIN_MS, undefined, { ref: false })]);
}
