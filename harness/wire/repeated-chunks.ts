import { asObject, isObject, type JsonObject } from "./json.ts";
import { LONG } from "./spellings.ts";
import { spellingIn, type TextSlot, textSlotOf } from "./text-slot.ts";

/** Where this many chunks in a row repeat nothing, only a few in each such stretch are looked at. */
const PATIENCE = 32;
const FEW = 4;

/**
 * Spares parsing a line that differs from an earlier chunk's only in its text. Its message is a copy of that one's,
 * with the new text. This saves time and changes no result.
 */
export class RepeatedChunks {
  #last: { slot: TextSlot; message: JsonObject; isProven: boolean } | undefined;
  /** How many chunks in a row have repeated nothing. */
  #misses = 0;

  /** The message on `line`, if it is such a repeat. */
  read(line: string): JsonObject | undefined {
    const last = this.#last;
    const text = last?.isProven && line.length <= LONG ? textIn(last.slot, line) : undefined;
    if (!last || text === undefined) return undefined;
    this.#misses = 0;
    return withText(last.message, text);
  }

  /** Takes the message that was parsed from `line`. It must not be changed afterwards. */
  note(line: string, message: JsonObject): void {
    const text = textOf(message);
    if (typeof text !== "string" || line.length > LONG) return;
    if (++this.#misses > PATIENCE && this.#misses % PATIENCE >= FEW) return;
    const last = this.#last;
    if (last && spellingIn(last.slot, line) !== undefined) {
      // A line may hold other texts. The slot is the chunk's own if a change in it alone has changed the chunk's.
      last.isProven ||= text !== textOf(last.message);
      return;
    }
    const slot = textSlotOf(line);
    this.#last = slot && { slot, message, isProven: false };
  }
}

/** `parse` for the lines of one wire, with that saving. */
export function sparingRepeats(parse: (line: string) => unknown): (line: string) => unknown {
  const repeats = new RepeatedChunks();
  return (line) => {
    const repeat = repeats.read(line);
    if (repeat) return repeat;
    const value = parse(line);
    if (isObject(value)) repeats.note(line, value);
    return value;
  };
}

/** Several readers may take each line in turn, so the last answer is kept. */
let lastRead: { slot: TextSlot; line: string; text: string } | undefined;

function textIn(slot: TextSlot, line: string): string | undefined {
  const last = lastRead;
  const isKnown = last && last.slot !== slot && last.line === line;
  if (isKnown && last.slot.before === slot.before && last.slot.after === slot.after) return last.text;
  const spelling = spellingIn(slot, line);
  if (spelling === undefined) return undefined;
  const quote = slot.before.length - 1;
  lastRead = { slot, line, text: JSON.parse(line.slice(quote, quote + spelling.length + 2)) };
  return lastRead.text;
}

function textOf(message: JsonObject): unknown {
  return asObject(asObject(asObject(message.params).update).content).text;
}

/** Each level is copied at a place of its own, which is several times as fast as `withValueAt`. */
function withText(message: JsonObject, text: string): JsonObject {
  const params = message.params as JsonObject;
  const update = params.update as JsonObject;
  const content = { ...(update.content as JsonObject), text };
  return { ...message, params: { ...params, update: { ...update, content } } };
}
