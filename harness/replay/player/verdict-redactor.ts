import type { Frame } from "../../protocol/connection.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { entryOf } from "../../wire/entry.ts";
import { parseExact } from "../../wire/exact-json.ts";
import type { Message, Side } from "../../wire/message.ts";

/** These make up the bulk of a conversation, and carry content rather than settings. */
const CONTENT = /^(?:session\/(?:prompt|update|request_permission)|fs\/.*|terminal\/output)$/;
const MOST_UNREAD = 256;

/**
 * Redacts what a verdict shows. A secret from an earlier frame's field may turn up in the frame at fault, so frames are
 * noted as they pass. They are read only when there is something to show, which in a good replay there never is.
 */
export class VerdictRedactor {
  readonly #source: () => Redactor;
  readonly #unread: Pick<Frame, "from" | "method" | "message">[] = [];
  #redactor: Redactor | undefined;

  constructor(source: () => Redactor) {
    this.#source = source;
  }

  note({ from, method, message }: Pick<Frame, "from" | "method" | "message">): void {
    if (!CONTENT.test(method ?? "") && this.#unread.push({ from, method, message }) >= MOST_UNREAD) this.#taught();
  }

  /** A message, or the text of a line that is none. `method` is that of the request for a response. */
  message(from: Side, live: Message | string, method?: string): Message | string {
    const given = typeof live === "string" ? entryOf(from, live, 0, undefined, parseExact) : undefined;
    const entry = this.#taught().entry(given ?? { kind: "message", from, message: live as Message, line: 0 }, method);
    return entry.kind === "message" ? entry.message : entry.kind === "noise" ? String(entry.content) : "";
  }

  json<Value>(value: Value): Value {
    return this.#taught().json(value);
  }

  #taught(): Redactor {
    this.#redactor ??= this.#source();
    for (const { from, method, message } of this.#unread.splice(0)) {
      this.#redactor.entry({ kind: "message", from, message, line: 0 }, method);
    }
    return this.#redactor;
  }
}
