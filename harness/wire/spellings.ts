/** From this length on, a string is worth remembering. */
export const LONG = 65_536;

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Escapes that `JSON.stringify` would not write. */
const UNUSUAL_ESCAPE = /\\(?:\/|u(?!00(?:0[0-7bef]|1[\da-f])))/g;
/** Each string that is written is compared with all that are known. */
const MOST_KNOWN = 16;

/**
 * How the long strings of one line were spelled in it. `JSON.stringify` costs more for each byte than all else that the
 * recorder does, so this goes along with a message that will be written again. It saves time and changes no result.
 */
export class Spellings {
  readonly #known: { text: string; json: string }[] = [];

  /** Parses a string, with its quotes. */
  parse(json: string): string {
    const text: string = JSON.parse(json);
    if (isUsual(json)) this.#add(text, json);
    return text;
  }

  /** What `JSON.stringify` gives for `value`, if that is known. */
  of(value: unknown): string | undefined {
    return this.#known.find(({ text }) => text === value)?.json;
  }

  /** Notes that `edits` turned `text` into `result`, and makes them to its spelling too. */
  follow(text: string, edits: Edit[], result: string): void {
    const json = this.of(text);
    if (!json) return;
    const inJson = positionsIn(json);
    const spelled = ({ start, end, text }: Edit): Edit => ({
      start: inJson(start),
      end: inJson(end),
      text: JSON.stringify(text).slice(1, -1),
    });
    this.#add(result, spliced(json, edits.map(spelled)));
  }

  #add(text: string, json: string): void {
    if (this.#known.length < MOST_KNOWN) this.#known.push({ text, json });
  }
}

/** A place for the spellings of a line, if it is long enough to have any. */
export function spellingsFor(line: string): Spellings | undefined {
  return line.length > LONG ? new Spellings() : undefined;
}

/** Whether an odd number of backslashes stands before `at`. */
export function isEscaped(json: string, at: number): boolean {
  let before = at - 1;
  while (json[before] === "\\") before--;
  return (at - before) % 2 === 0;
}

function isUsual(json: string): boolean {
  for (const { index } of json.matchAll(UNUSUAL_ESCAPE)) if (!isEscaped(json, index)) return false;
  return true;
}

/** Makes edits, which are in order and do not overlap. */
export function spliced(text: string, edits: Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** Turns rising positions in a string into those in its spelling. */
function positionsIn(json: string): (position: number) => number {
  let ahead = 1;
  let backslash = json.indexOf("\\");
  return (position) => {
    while (backslash >= 0 && backslash < position + ahead) {
      const length = json[backslash + 1] === "u" ? 6 : 2;
      ahead += length - 1;
      backslash = json.indexOf("\\", backslash + length);
    }
    return position + ahead;
  };
}
