import type { Cipher, ECDH } from "node:crypto";
import { writeFileSync } from "node:fs";
import { readChunks } from "../../files/read.ts";
import { MAX_FILE_LINE_BYTES } from "../../wire/limits.ts";
import { type Line, LineSplitter } from "../../wire/lines.ts";

// The program that watches a run needs what the host sent as it was: to measure it, to hand it to a test, and to learn
// the secrets in it. A kill would leave that on the disk, so it is written for a key that only the watcher's memory holds.

const CURVE = "prime256v1";
const PUBLIC_KEY_BYTES = 65;

/** The watcher's end. */
export class LogReader {
  readonly #own = crypto().createECDH(CURVE);
  readonly publicKey: Buffer = this.#own.generateKeys();

  /** The whole lines that a log holds so far. */
  *lines(file: string): Generator<Line> {
    const splitter = new LineSplitter(MAX_FILE_LINE_BYTES);
    let open: Cipher | undefined;
    for (const chunk of readChunks(file)) {
      const body = open ? chunk : chunk.subarray(PUBLIC_KEY_BYTES);
      if (body.length === 0) return;
      open ??= cipherFor(this.#own, chunk.subarray(0, PUBLIC_KEY_BYTES));
      yield* splitter.push(open.update(body));
    }
  }
}

/** Starts a log in an empty file, and returns the function that adds to it. */
export function logWriter(descriptor: number, readerKey: Buffer): (bytes: Buffer) => void {
  const own = crypto().createECDH(CURVE);
  writeFileSync(descriptor, own.generateKeys());
  const seal = cipherFor(own, readerKey);
  return (bytes) => writeFileSync(descriptor, seal.update(bytes));
}

/** Counter mode works alike in both directions, and on a log that is still growing. Each log has a key of its own. */
function cipherFor(own: ECDH, otherKey: Buffer): Cipher {
  const key = crypto().createHash("sha256").update(own.computeSecret(otherKey)).digest();
  return crypto().createCipheriv("aes-256-ctr", key, Buffer.alloc(16));
}

/** Loaded on use, because an agent that nobody watches keeps no log and must start quickly. */
function crypto(): typeof import("node:crypto") {
  return process.getBuiltinModule("node:crypto");
}
