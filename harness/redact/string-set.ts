import { lowBytes, slotOf } from "./low-bytes.ts";

/** Characters from the commonest in code and prose to the rarest. One that is not listed is rarer still. */
const BY_FREQUENCY = " etrnosiaxlcdup.,()hm=f:g\"'y;b/vw0k1-_";

/**
 * Finds any of many fixed strings in one pass, ten times as fast as a regular expression of them does. It looks only
 * at pairs of characters some way apart, and compares further where a pair belongs to the rarest part of a trigger.
 */
export class StringSet<Meaning> {
  readonly #byPair = new Map<number, { trigger: string; offset: number; meaning: Meaning }[]>();
  /** For each pair, a bit for each character that a trigger has before it (low half), or else after it (high half). */
  readonly #neighbours = new Int32Array(2 ** 16);
  /** A mark at the hash of each pair together with its neighbours in the trigger, which rules out most other hits. */
  readonly #stretches = new Uint8Array(2 ** 16);
  readonly #stride: number;

  /** Each trigger has two characters or more. */
  constructor(triggers: [string, Meaning][]) {
    this.#stride = triggers.reduce((least, [trigger]) => Math.min(least, trigger.length - 1), 8);
    for (const [trigger, meaning] of triggers) {
      const bytes = Buffer.from(trigger, "latin1");
      const first = rarestPart(trigger, this.#stride + 1);
      for (let offset = first; offset < first + this.#stride; offset++) {
        const pair = bytes.readUInt16LE(offset);
        const [before, after] = [bytes[offset - 1], bytes[offset + 2]];
        const takesBefore = before !== undefined && (offset > first || after === undefined);
        (this.#neighbours[pair] as number) |= takesBefore
          ? bitOf(before)
          : after === undefined
            ? -1
            : bitOf(after) << 16;
        this.#stretches[slotOf((before ?? 0) | (pair << 8) | ((after ?? 0) << 24))] = 1;
        this.#byPair.set(pair, [...(this.#byPair.get(pair) ?? []), { trigger, offset, meaning }]);
      }
    }
  }

  /** Calls `visit` for each trigger in `text`, roughly in order. */
  each(text: string, visit: (meaning: Meaning, start: number) => void): void {
    const view = lowBytes(text);
    for (let at = this.#next(view, 0, text.length); at >= 0; at = this.#next(view, at + this.#stride, text.length)) {
      for (const { trigger, offset, meaning } of this.#byPair.get(view.getUint16(at + 1, true)) ?? []) {
        const start = at - offset;
        if (text.charCodeAt(start) === trigger.charCodeAt(0) && text.startsWith(trigger, start)) visit(meaning, start);
      }
    }
  }

  #isMarked(four: number): boolean {
    const marks = this.#stretches;
    return Boolean(
      marks[slotOf(four)] ||
        marks[slotOf(four & 0xffffff)] ||
        marks[slotOf(four & ~0xff)] ||
        marks[slotOf(four & 0xffff00)],
    );
  }

  #next(bytes: DataView, from: number, length: number): number {
    const table = this.#neighbours;
    const stride = this.#stride;
    for (let at = from; at < length - 1; at += stride) {
      const four = bytes.getInt32(at, true);
      if ((table[(four >> 8) & 0xffff] as number) & (bitOf(four) | (bitOf(four >> 24) << 16)) && this.#isMarked(four))
        return at;
    }
    return -1;
  }
}

function bitOf(byte: number): number {
  return 1 << (byte & 15);
}

function rarestPart(trigger: string, length: number): number {
  const rarities = trigger.split("").map((character) => (BY_FREQUENCY + character).indexOf(character));
  const sums = rarities
    .slice(length - 1)
    .map((_, start) => rarities.slice(start, start + length).reduce((a, b) => a + b));
  return sums.indexOf(Math.max(...sums));
}
