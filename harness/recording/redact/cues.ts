/** Characters from the commonest in code and prose to the rarest. One that is not listed is rarer still. */
const BY_FREQUENCY = " etrnosiaxlcdup.,()hm=f:g\"'y;b/vw0k1-_";

/** The low bytes of the text that is being searched. */
let scratch = Buffer.alloc(0);
let view = new DataView(scratch.buffer);

/**
 * Finds any of many fixed strings in one pass, ten times as fast as a regular expression of them does. It looks only
 * at pairs of characters some way apart, and compares further where a pair belongs to the rarest part of a cue.
 */
export class Cues<Meaning> {
  readonly #byPair = new Map<number, { cue: string; offset: number; meaning: Meaning }[]>();
  /** For each pair, a bit for each character that a cue has before it (the low half) or after it (the high half). */
  readonly #neighbours = new Uint16Array(2 ** 16);
  readonly #stride: number;

  /** Each cue has two characters or more. */
  constructor(cues: [string, Meaning][]) {
    this.#stride = cues.reduce((least, [cue]) => Math.min(least, cue.length - 1), 8);
    for (const [cue, meaning] of cues) {
      const bytes = Buffer.from(cue, "latin1");
      const first = rarestPart(cue, this.#stride + 1);
      for (let offset = first; offset < first + this.#stride; offset++) {
        const pair = bytes.readUInt16LE(offset);
        const [before, after] = [bytes[offset - 1], bytes[offset + 2]].map((byte) =>
          byte === undefined ? 255 : bitOf(byte),
        );
        (this.#neighbours[pair] as number) |= (before as number) | ((after as number) << 8);
        this.#byPair.set(pair, [...(this.#byPair.get(pair) ?? []), { cue, offset, meaning }]);
      }
    }
  }

  /** Calls `visit` for each cue in `text`, roughly in order. */
  each(text: string, visit: (meaning: Meaning, start: number) => void): void {
    if (scratch.length < text.length + 2) {
      scratch = Buffer.allocUnsafeSlow(2 * text.length + 2);
      view = new DataView(scratch.buffer);
    }
    const length = scratch.write(text, 1, "latin1");
    for (let at = this.#next(0, length); at >= 0; at = this.#next(at + this.#stride, length)) {
      for (const { cue, offset, meaning } of this.#byPair.get(view.getUint16(at + 1, true)) ?? []) {
        if (at >= offset && text.startsWith(cue, at - offset)) visit(meaning, at - offset);
      }
    }
  }

  #next(from: number, length: number): number {
    const bytes = view;
    const table = this.#neighbours;
    const stride = this.#stride;
    for (let at = from; at < length - 1; at += stride) {
      const bits = table[bytes.getUint16(at + 1, true)] as number;
      if (bits !== 0 && bits & bitOf(bytes.getUint8(at)) && (bits >> 8) & bitOf(bytes.getUint8(at + 3))) return at;
    }
    return -1;
  }
}

function bitOf(byte: number): number {
  return 1 << (byte & 7);
}

function rarestPart(cue: string, length: number): number {
  const rarities = cue.split("").map((character) => (BY_FREQUENCY + character).indexOf(character));
  const sums = rarities
    .slice(length - 1)
    .map((_, start) => rarities.slice(start, start + length).reduce((a, b) => a + b));
  return sums.indexOf(Math.max(...sums));
}
