import { secretsOfSource } from "../recording/find-secrets.ts";
import { redactedSource } from "../recording/redact-source.ts";
import type { Source } from "../recording/source.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Line } from "../wire/lines.ts";
import type { OutputFile } from "./output.ts";

/** Each turn with a new secret has the file read again, but in all for no more than this many times its size. */
const MOST_READINGS = 64;

/** Takes a secret out of what was written before the conversation gave it away. */
export class LateSecrets {
  readonly #output: OutputFile;
  readonly #redactor: Redactor;
  /** What makes this run's lines a file of their own: a header, if they continue a recording. */
  readonly #lead: string[];
  #checked = { learned: 0, bytes: 0 };
  #hasFound = false;

  constructor(output: OutputFile, redactor: Redactor, continuesRecording: boolean) {
    this.#output = output;
    this.#redactor = redactor;
    this.#lead = continuesRecording ? ['{"acpReplay":1,"source":"recorded"}'] : [];
  }

  /** Whether the saved file holds a secret that has been learned since it was last read. */
  findsSecret(isLast: boolean): boolean {
    const [{ learned }, { size }] = [this.#redactor, this.#output];
    const isNew = learned > this.#checked.learned;
    // Only settled text is mended, so what was found once is looked for again at the end.
    const isDue = isLast ? isNew || this.#hasFound : isNew && this.#checked.bytes < MOST_READINGS * size;
    if (!isDue) return false;
    this.#checked = { learned, bytes: this.#checked.bytes + size };
    const source = this.#sourceOf(() => this.#output.lines());
    const isFound = secretsOfSource(source, this.#redactor.withHindsight()).length > 0;
    this.#hasFound ||= isFound;
    return isFound;
  }

  /** Redacts the settled text again. */
  mend(): void {
    this.#output.rewrite((text) => {
      if (!text) return text;
      const source = this.#sourceOf(() => text.split("\n"));
      const lines = redactedSource(source, this.#redactor.withHindsight()).lines.slice(this.#lead.length);
      return lines.map((line) => line && `${line}\n`).join("");
    });
  }

  #sourceOf(own: () => Iterable<Line>): Source {
    const lead = this.#lead;
    function* lines(): Generator<Line> {
      yield* lead;
      yield* own();
    }
    return { file: this.#output.path, lines: { [Symbol.iterator]: lines } };
  }
}
