import { writeText } from "../../files/write.ts";
import { redactorFor } from "../../redact/conversation.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { paint } from "../../report/paint.ts";
import { printable } from "../../report/printable.ts";
import { stringifyExact } from "../../wire/exact-json.ts";
import { guardOutput } from "./guard-output.ts";

/**
 * The one way out of a command. Clipping, escaping and diffing can cut a secret apart, so foreign text must pass through
 * `redactor` before it is rendered; what is done here to the finished text is the last net.
 */
export class Output {
  readonly #args: readonly string[];
  #redactor: Redactor | undefined;

  constructor(args: readonly string[]) {
    this.#args = args;
  }

  /** The run's redactor. It is made on first use, because a replay that goes well has nothing to redact. */
  get redactor(): Redactor {
    this.#redactor ??= redactorFor(process.env, this.#args);
    return this.#redactor;
  }

  /**
   * A line on stdout that is our own wording around values that have been redacted. Only what is certain goes from it,
   * so that a line such as "secrets: failed" is not read as a name and its value.
   */
  printRendered(text: string): void {
    console.log(this.redactor.answer(text));
  }

  /** A line on stderr. */
  warn(text: string): void {
    console.error(this.redactor.text(text));
  }

  /** As `printRendered`, on stderr. */
  warnRendered(text: string): void {
    console.error(this.redactor.answer(text));
  }

  /** An error or a warning on stderr, which may quote anything. */
  complain(text: string, start = "acp-replay: "): void {
    this.warnRendered(start + printable(this.redactor.text(text)));
  }

  /** A line of JSON on stdout. The value is redacted and not its spelling, so the JSON stays valid. */
  json(value: unknown): void {
    console.log(stringifyExact(this.redactor.json(value)));
  }

  /** Lets `work` show how far it is on one line of stderr, if that is a terminal, and clears the line afterwards. */
  withProgress<Value>(work: (show: (text: string) => void) => Promise<Value>): Promise<Value> {
    const show = (text: string): void => {
      if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${this.redactor.text(text)}`);
    };
    return work(show).finally(() => show(""));
  }

  /** Writes a report that was rendered from redacted values, but never over an input or a conversation. */
  writeReport(file: string, text: string, inputs: readonly string[]): void {
    guardOutput(file, inputs);
    writeText(file, this.redactor.answer(text));
  }

  /** Stdout as it is given, for an agent's answer that has passed the redactor in the narrower scope of an answer. */
  answer(text: string): void {
    process.stdout.write(text);
  }

  /** Stderr as it is given, for live text that has passed the redactor in pieces and need not end a line. */
  live(text: string, style?: "dim" | "red"): void {
    // After a hang-up there is no terminal to write to, and what the command started must still be ended.
    if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => {});
    process.stderr.write(style ? paint(style, text, process.stderr) : text);
  }
}
