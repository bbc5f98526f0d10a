// `JSON.stringify` costs more for each byte than all else that the recorder does. So a long string keeps the spelling
// that it had in its line, and an edit to the string is made to that spelling too.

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
const MOST_REMEMBERED = 8;

let remembered: { text: string; json: string }[] = [];

/** Parses the long strings of one line, each with its quotes, and remembers them in place of the last line's. */
export function parseLongStrings(tokens: string[]): string[] {
  remembered = [];
  return tokens.map((json) => {
    const text: string = JSON.parse(json);
    if (isUsual(json)) remember(text, json);
    return text;
  });
}

/** What `JSON.stringify` gives for `value`, if that is remembered. */
export function spellingOf(value: unknown): string | undefined {
  if (typeof value !== "string" || value.length < LONG / 2) return undefined;
  return remembered.find(({ text }) => text === value)?.json;
}

/** Makes edits, which are in order and do not overlap. */
export function edited(text: string, edits: Edit[]): string {
  const result = spliced(text, edits);
  const json = spellingOf(text);
  if (json) {
    const inJson = positionsIn(json);
    const spelled = ({ start, end, text }: Edit): Edit => ({
      start: inJson(start),
      end: inJson(end),
      text: JSON.stringify(text).slice(1, -1),
    });
    remember(result, spliced(json, edits.map(spelled)));
  }
  return result;
}

/** Whether an odd number of backslashes stands before `at`. */
export function isEscaped(json: string, at: number): boolean {
  let before = at - 1;
  while (json[before] === "\\") before--;
  return (at - before) % 2 === 0;
}

function remember(text: string, json: string): void {
  remembered = [{ text, json }, ...remembered].slice(0, MOST_REMEMBERED);
}

function isUsual(json: string): boolean {
  for (const { index } of json.matchAll(UNUSUAL_ESCAPE)) if (!isEscaped(json, index)) return false;
  return true;
}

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
