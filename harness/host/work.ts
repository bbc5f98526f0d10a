import type { HostEvent } from "./events.ts";

/** Tells whether a prompt has had any effect, so that healing never has it done twice. In doubt, it has. */
export class Work {
  /** Tool calls that may have run. Some agents leave a call `pending` while it runs. */
  readonly #calls = new Set<string>();
  /** Tool calls that had to ask first. Allowing one is an effect, so until then it has not run. */
  readonly #gated = new Set<string>();
  #effect = false;

  get done(): boolean {
    return this.#effect || this.#calls.size > 0;
  }

  take(event: HostEvent): void {
    if (event.type === "tool_call") {
      if (event.status === "completed") this.#effect = true;
      else if (!this.#gated.has(event.id)) this.#calls.add(event.id);
    } else if (event.type === "question" && event.kind === "permission" && event.toolCallId !== undefined) {
      this.#gated.add(event.toolCallId);
      this.#calls.delete(event.toolCallId);
    } else if (event.type === "prompt") {
      // A replacement may number its tool calls from the start again.
      this.#effect = this.done;
      this.#gated.clear();
    }
  }

  noteEffect(): void {
    this.#effect = true;
  }

  reset(): void {
    this.#effect = false;
    this.#calls.clear();
  }
}
