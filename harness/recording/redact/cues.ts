/** Characters from the commonest in code and prose to the rarest. One that is not listed is rarer still. */
const BY_FREQUENCY = " etrnosiaxlcdup.,()hm=f:g\"'y;b/vw0k1-_";

let scratch = Buffer.allocUnsafe(8192);

/**
 * Finds any of many fixed strings in one pass, ten times as fast as a regular expression of them does. It looks only
 * at pairs of characters some way apart, and compares further where a pair belongs to the rarest part of a cue.
 */
export class Cues<Meaning> {
  readonly #byPair = new Map<number, { cue: string; offset: number; meaning: Meaning }[]>();
  readonly #isPair = new Uint8Array(2 ** 16);
  readonly #stride: number;

  /** Each cue has two characters or more. */
  constructor(cues: [string, Meaning][]) {
    this.#stride = cues.reduce((least, [cue]) => Math.min(least, cue.length - 1), 8);
    for (const [cue, meaning] of cues) {
      const bytes = Buffer.from(cue, "latin1");
      const first = rarestPart(cue, this.#stride + 1);
      for (let offset = first; offset < first + this.#stride; offset++) {
        const pair = bytes.readUInt16BE(offset);
        this.#isPair[pair] = 1;
        this.#byPair.set(pair, [...(this.#byPair.get(pair) ?? []), { cue, offset, meaning }]);
      }
    }
  }

  /** Calls `visit` for each cue in `text`, roughly in order. */
  each(text: string, visit: (meaning: Meaning, start: number) => void): void {
    if (scratch.length < text.length) scratch = Buffer.allocUnsafe(2 * text.length);
    const bytes = scratch;
    const last = bytes.write(text, "latin1") - 1;
    const [isPair, stride] = [this.#isPair, this.#stride];
    for (let at = 0; at < last; at += stride) {
      const pair = ((bytes[at] as number) << 8) | (bytes[at + 1] as number);
      if (isPair[pair] === 0) continue;
      for (const { cue, offset, meaning } of this.#byPair.get(pair) ?? []) {
        if (at >= offset && text.startsWith(cue, at - offset)) visit(meaning, at - offset);
      }
    }
  }
}

function rarestPart(cue: string, length: number): number {
  const rarities = cue.split("").map((character) => (BY_FREQUENCY + character).indexOf(character));
  const sums = rarities
    .slice(length - 1)
    .map((_, start) => rarities.slice(start, start + length).reduce((a, b) => a + b));
  return sums.indexOf(Math.max(...sums));
}
