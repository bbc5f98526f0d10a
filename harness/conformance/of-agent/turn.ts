import { type Frame, stopReasonOf } from "../../protocol/connection.ts";
import { speakerOf, textOf } from "../../protocol/versions.ts";
import type { Peer } from "../peer.ts";
import { fail, quote, skip } from "../verdict.ts";
import { errorOf, isOutput } from "./answers.ts";
import type { KnownAgent } from "./known-agent.ts";
import type { Services } from "./services.ts";

/** The host that sent a prompt. */
interface Prompter {
  readonly agent: KnownAgent;
  readonly peer: Peer;
  readonly services: Services;
  waitFor(what: string, test: (frame: Frame) => boolean, since: number): Promise<Frame>;
  responseTo(request: Frame, since: number): Promise<Frame>;
}

/** A prompt that we sent, and what comes of it. */
export class LiveTurn {
  readonly prompt: Frame;
  readonly #host: Prompter;
  readonly #since: number;

  constructor(host: Prompter, prompt: Frame) {
    this.prompt = prompt;
    this.#host = host;
    this.#since = host.peer.received.length;
  }

  /** The frame that ended it, if that has come. */
  get end(): Frame | undefined {
    return this.#host.peer.received.slice(this.#since).find((frame) => this.#ends(frame));
  }

  /** What the agent has sent for its session, up to its end. */
  get frames(): Frame[] {
    const last = this.end?.line ?? Number.POSITIVE_INFINITY;
    const since = this.#host.peer.received.slice(this.#since);
    return since.filter(({ line, session }) => line <= last && session === this.prompt.session);
  }

  /** What the agent has said. */
  get text(): string {
    const said = this.frames.filter(({ updateKind }) => speakerOf(updateKind) === "agent");
    return said.map(({ update }) => textOf(update?.content)).join("");
  }

  /** Waits for a frame that passes `test`. Gives nothing if the turn ends first. */
  async reaches(test: (frame: Frame) => boolean): Promise<Frame | undefined> {
    const frame = await this.#host.waitFor("end of the turn", (next) => test(next) || this.#ends(next), this.#since);
    return this.#ends(frame) ? undefined : frame;
  }

  /** The prompt's response: the end of the turn in v1, and a receipt in v2. */
  response(): Promise<Frame> {
    return this.#host.responseTo(this.prompt, this.#since);
  }

  /** Waits until the turn has ended, in whatever way, and its prompt is answered. */
  async ended(): Promise<Frame> {
    await this.response();
    return this.#host.waitFor("idle state to end the turn", (frame) => this.#ends(frame), this.#since);
  }

  /** Waits for an ordinary end. `what` names the prompt. */
  async completed(what = "the prompt"): Promise<Frame> {
    const end = await this.ended();
    const error = errorOf(end);
    const { agent, services } = this.#host;
    if (services.dismissed && (error || stopReasonOf(end) === "cancelled" || !this.frames.some(isOutput))) {
      skip("The agent asked for a permission, and offered no way to grant it just once.");
    }
    if (error && agent.providerFailed()) skip(`The agent's provider failed: ${quote(error)}.`);
    if (error) fail(`The agent failed ${what}: ${quote(error)}.`, end);
    if (stopReasonOf(end) === "cancelled") fail(`The agent ended ${what} as cancelled, which it was not.`, end);
    if (agent.survey.speaks && !this.frames.some(isOutput)) {
      fail(`The agent ended ${what} with no output in its session, though it answers a plain prompt.`, end);
    }
    return end;
  }

  #ends({ ends }: Frame): boolean {
    return ends.some((turn) => turn === this.prompt.turn);
  }
}
