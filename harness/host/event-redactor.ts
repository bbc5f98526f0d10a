import type { Question } from "../protocol/events.ts";
import { LiveText } from "../redact/live-text.ts";
import { REDACTED } from "../redact/mark.ts";
import type { Redactor } from "../redact/redactor.ts";
import { replaceSpans } from "../wire/spans.ts";
import type { HostEvent } from "./events.ts";
import { FINISHED } from "./work.ts";

type HostSpeech = Extract<HostEvent, { type: "text" | "thought" | "history" }>;
type ToolEvent = Extract<HostEvent, { type: "tool_call" }>;

/** After this much silence the last word is shown, because an agent may wait for the host to react to it. */
const QUIET_MS = 200;
/** How much of a tool's earlier output is searched together with the next. */
const EARLIER_OUTPUT = 8192;

/** An event that is whole in itself, without its secrets. */
export function redactEvent<Event extends { type: string }>(redactor: Redactor, event: Event): Event {
  // Under the protocol's names, the redactor knows these for a tool's own data.
  const { input, schema, ...rest } = event as { input?: unknown; schema?: unknown };
  const { rawInput, requestedSchema, ...redacted } = redactor.json({
    ...rest,
    rawInput: input,
    requestedSchema: schema,
  });
  return {
    ...redacted,
    ...("input" in event && { input: rawInput }),
    ...("schema" in event && { schema: requestedSchema }),
  } as Event;
}

/** A question as it may be shown. Its options keep their ids, by which the answer names them. */
export function redactQuestion(redactor: Redactor, question: Question): Question {
  if (question.kind !== "permission") return redactEvent(redactor, question);
  const options = question.options.map((option) => ({ ...option, name: redactor.text(option.name) }));
  return { ...redactEvent(redactor, question), options };
}

/** Passes a host's events on in order and without their secrets, however the agent cut its texts into chunks. */
export class EventRedactor {
  readonly #redactor: Redactor;
  readonly #emit: (event: HostEvent) => void;
  readonly #streams = new Map<string, SpeechStream>();
  readonly #outputs = new Map<string, { live: LiveText; earlier: string; last: ToolEvent }>();
  #speaking: SpeechStream | undefined;
  #isScheduled = false;
  #quiet: NodeJS.Timeout | undefined;

  constructor(redactor: Redactor, emit: (event: HostEvent) => void) {
    this.#redactor = redactor;
    this.#emit = emit;
  }

  take(event: HostEvent): void {
    if (event.type === "text" || event.type === "thought" || event.type === "history") {
      this.#takeSpeech(event);
      return;
    }
    if (event.type === "prompt" || event.type === "error") this.end(event.type === "error");
    else this.#pause();
    this.#emit(event.type === "tool_call" ? this.#toolCall(event) : redactEvent(this.#redactor, event));
  }

  /** Passes on all that is held. A turn that was `cutShort` may have ended in the middle of a secret. */
  end(cutShort: boolean): void {
    this.#pause();
    for (const stream of this.#streams.values()) stream.end(cutShort);
    for (const { live, last } of this.#outputs.values()) {
      const output = live.end(cutShort);
      if (output) this.#emit({ ...last, input: undefined, output, appends: true });
    }
    this.#streams.clear();
    this.#outputs.clear();
  }

  #takeSpeech(event: HostSpeech): void {
    const name = event.type === "history" ? `history ${event.speaker}` : event.type;
    const stream =
      this.#streams.get(name) ??
      new SpeechStream(new LiveText(this.#redactor, name === "text" ? "answer" : "all"), this.#emit);
    this.#streams.set(name, stream);
    if (stream !== this.#speaking) this.#pause();
    this.#speaking = stream;
    stream.add(event);
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    // The chunks of one read from the pipe are searched together.
    queueMicrotask(() => {
      this.#isScheduled = false;
      clearTimeout(this.#quiet);
      if (this.#speaking) this.#quiet = setTimeout(() => this.#pause(), QUIET_MS);
      this.#speaking?.flow();
    });
  }

  #pause(): void {
    const stream = this.#speaking;
    clearTimeout(this.#quiet);
    this.#speaking = undefined;
    stream?.pause();
  }

  #toolCall({ output = "", ...event }: ToolEvent): ToolEvent {
    const last = redactEvent(this.#redactor, event);
    const isFinished = FINISHED.includes(event.status);
    const state = this.#outputs.get(event.id) ?? { live: new LiveText(this.#redactor), earlier: "", last };
    state.last = last;
    if (isFinished) this.#outputs.delete(event.id);
    else this.#outputs.set(event.id, state);
    if (event.appends || !output) {
      const more = state.live.push(output) + (isFinished ? state.live.end(event.status !== "completed") : "");
      return { ...last, output: more || undefined, ...(more && { appends: true }) };
    }
    const held = state.live.end(true);
    if (held) this.#emit({ ...last, input: undefined, output: held, appends: true });
    // Content should stand for all that came before, but some agents send only what is new.
    const before = output.startsWith(state.earlier) ? "" : state.earlier.slice(-EARLIER_OUTPUT);
    state.earlier = before + output;
    const secrets = this.#redactor
      .find(state.earlier, event.status !== "completed")
      .filter(({ end }) => end > before.length)
      .map(({ start, end }) => ({ start: Math.max(start - before.length, 0), end: end - before.length }));
    return { ...last, output: replaceSpans(output, secrets, () => REDACTED) };
  }
}

/** One speaker's text. Where nothing is taken out, it leaves in the chunks in which it came. */
class SpeechStream {
  readonly #live: LiveText;
  readonly #emit: (event: HostEvent) => void;
  #waiting: HostSpeech[] = [];
  #unsearched = "";
  /** Safe text that does not fill the first waiting chunk. */
  #ready = "";
  #last: HostSpeech | undefined;

  constructor(live: LiveText, emit: (event: HostEvent) => void) {
    this.#live = live;
    this.#emit = emit;
  }

  add(event: HostSpeech): void {
    if (event.type !== "history" && event.replaces) {
      this.pause();
      this.end(true);
      const { replaces: _, ...plain } = event;
      this.#last = plain;
      this.#emit({ ...event, text: this.#live.push(event.text) + this.#live.pause() });
      return;
    }
    if (this.#last && messageOf(this.#last) !== messageOf(event)) this.pause();
    this.#last = event;
    this.#waiting.push(event);
    this.#unsearched += event.text;
  }

  flow(): void {
    this.#release(this.#search(), false);
  }

  pause(): void {
    this.#release(this.#search() + this.#live.pause(), true);
  }

  end(cutShort: boolean): void {
    this.#release(this.#search() + this.#live.end(cutShort), true);
  }

  #search(): string {
    const text = this.#unsearched;
    this.#unsearched = "";
    return this.#live.push(text);
  }

  #release(safe: string, isAll: boolean): void {
    const ready = this.#ready + safe;
    let [count, reached] = [0, 0];
    for (const { text } of this.#waiting) {
      if (!ready.startsWith(text, reached)) break;
      count++;
      reached += text.length;
    }
    const events = this.#waiting.splice(0, count);
    this.#ready = ready.slice(reached);
    if (isAll || !this.#waiting[0]?.text.startsWith(this.#ready)) {
      if (this.#ready && this.#last) events.push({ ...this.#last, text: this.#ready });
      [this.#waiting, this.#ready] = [[], ""];
    }
    for (const event of events) this.#emit(event);
  }
}

function messageOf(event: HostSpeech): string | undefined {
  return event.type === "history" ? undefined : event.messageId;
}
