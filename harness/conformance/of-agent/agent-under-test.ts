import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { classify } from "../../classify/classify.ts";
import type { TurnResult } from "../../classify/result.ts";
import { endOf } from "../../live/channel.ts";
import { within } from "../../live/deadline.ts";
import { describeLeaving } from "../../live/open-channel.ts";
import type { ProcessTree } from "../../live/process-tree.ts";
import { addEntry } from "../../live/transcript.ts";
import { lacks } from "../../protocol/capabilities.ts";
import { type ProtocolVersion, peerOf } from "../../protocol/versions.ts";
import type { Entry } from "../../wire/entry.ts";
import type { JsonObject } from "../../wire/json.ts";
import { MAX_WIRE_LINE_BYTES } from "../../wire/limits.ts";
import type { CheckSubject } from "../check.ts";
import { Peer } from "../peer.ts";
import { skip } from "../verdict.ts";
import { FakeHost } from "./fake-host.ts";
import type { AgentSettings, KnownAgent } from "./known-agent.ts";
import type { Launcher, Stage, StageNeeds } from "./launcher.ts";
import { NOTES, NOTES_FILE } from "./prompts.ts";
import { FEATURES, type Feature } from "./requests.ts";
import { STEP_CHECKS, STEPS, type Survey, type SurveyStep } from "./steps.ts";

const PROVIDER_CAUSES: readonly (string | undefined)[] = ["api", "rate_limit", "usage_limit", "billing", "auth"];
const MAX_ENTRIES = 200_000;

/** An agent as one check sees it. No process starts until the check asks for one. */
export class AgentUnderTest implements CheckSubject, KnownAgent {
  readonly entries: Entry[] = [];
  readonly survey: Survey;
  readonly version: ProtocolVersion;
  readonly launcher: Launcher;
  readonly timeoutMs: number;
  readonly authMethod: string | undefined;
  #stage: Stage | undefined;
  #running: { peer: Peer; gone: Promise<true> } | undefined;
  /** What the processes before the running one logged. */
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
    return this.#running?.peer.channel.process ?? skip("This check needs an agent that is started from a command.");
  }

  /** How long the agent has to go after its stdin closes. */
  get graceMs(): number {
    return this.timeoutMs / 3;
  }

  has(feature: Feature): boolean {
    return this.#lacks(feature) === undefined;
  }

  offers(feature: Feature): void {
    if (!this.has(feature)) skip(`The agent does not advertise ${this.#lacks(feature)}.`);
  }

  needs(step: SurveyStep): void {
    const { stuck } = this.survey;
    if (stuck && STEPS.indexOf(stuck.at) <= STEPS.indexOf(step)) {
      skip(`It builds on v${this.version}/${STEP_CHECKS[stuck.at]}, which did not pass.`);
    }
  }

  /** Starts a process, and sends it nothing. One that still runs is ended first; HOME and the workspace stay. */
  async start(needs: StageNeeds = {}): Promise<FakeHost> {
    if (this.#running) {
      this.#running.peer.channel.output.end();
      await this.exitsWithin(this.graceMs);
      await this.#stop();
    } else {
      this.#stage = await this.launcher.stage(needs);
      writeFileSync(join(this.workspace, NOTES_FILE), NOTES);
    }
    if (this.entries.length > 0) addEntry(this.entries, { kind: "restart", at: new Date().toISOString() });
    const peer = new Peer(await this.stage.open(), "host", this.entries, () => this.timeoutMs);
    this.#stderr = this.output();
    this.#running = { peer, gone: this.#watch(peer) };
    return new FakeHost(this, peer);
  }

  /** Starts a process and shakes hands. */
  async connect(capabilities?: JsonObject, needs?: StageNeeds): Promise<FakeHost> {
    const host = await this.start(needs);
    await host.initialize(capabilities);
    await host.login();
    return host;
  }

  /** Starts a process and creates a session in it. */
  async session(capabilities?: JsonObject, needs?: StageNeeds): Promise<{ host: FakeHost; id: string }> {
    const host = await this.connect(capabilities, needs);
    return { host, id: await host.newSession() };
  }

  /** Whether the program exits in time. Its last output has been read by then. */
  async exitsWithin(ms: number): Promise<boolean> {
    if (!this.#running) return true;
    const { peer, gone } = this.#running;
    return (await within<unknown>(ms, peer.channel.process?.exited ?? gone)) ? gone : false;
  }

  /** How the last turn ended, read as a careful host would. */
  lastResult(): TurnResult | undefined {
    return classify(this.entries, { dialect: this.launcher.dialect(peerOf(this.survey.hello).name) }).at(-1);
  }

  providerFailed(): boolean {
    return !this.launcher.scripted && PROVIDER_CAUSES.includes(this.lastResult()?.cause);
  }

  /** Takes the survey's conversation as the start of this check's own. */
  adoptSurvey(): void {
    for (const entry of this.survey.entries) this.entries.push(entry);
    this.#stderr = this.survey.stderr;
  }

  output(): string {
    return this.#stderr + (this.#running?.peer.channel.process?.stderrTail ?? "");
  }

  async close(): Promise<void> {
    await this.#stop();
    await this.#stage?.close();
  }

  #lacks(feature: Feature): string | undefined {
    return lacks(peerOf(this.survey.hello), FEATURES[feature], this.version);
  }

  /** Ends the peer when the agent floods it or goes. Settles once the agent has gone and its last output is read. */
  async #watch(peer: Peer): Promise<true> {
    const { input, process } = peer.channel;
    input.on("data", () => {
      const isFlood = peer.bytesReceived > 2 * MAX_WIRE_LINE_BYTES || this.entries.length > MAX_ENTRIES;
      if (isFlood) hangUp(peer, "the agent flooded stdout");
    });
    const exit = await (process?.drained() ?? endOf(input));
    if (peer.ended) return true;
    hangUp(peer, `the agent ${describeLeaving(exit)}`);
    if (exit) addEntry(this.entries, { kind: "exit", code: exit.code, at: new Date().toISOString() });
    return true;
  }

  async #stop(): Promise<void> {
    if (!this.#running) return;
    const count = this.entries.length;
    hangUp(this.#running.peer, "the check is over");
    // A line that we cut off ourselves is no fault of the agent's.
    this.entries.length = count;
    await this.#running.peer.channel.close({ killAfterMs: 0 });
  }
}

function hangUp(peer: Peer, why: string): void {
  peer.deaf = true;
  peer.end(why);
}
