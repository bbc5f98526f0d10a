import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { type Conversation, type ReadOptions, readConversation } from "../recording/conversation.ts";
import type { Source } from "../recording/source.ts";
import { InputError } from "../wire/input-error.ts";
import type { Json } from "../wire/json.ts";
import { MAX_FILE_LINE_BYTES } from "../wire/limits.ts";
import { type Line, LineSplitter } from "../wire/lines.ts";
import { systemCause } from "../wire/system-cause.ts";

const CHUNK_BYTES = 64 * 1024;

/** Opens a recording or a capture. */
export function openConversation(file: string, options?: ReadOptions): Conversation {
  return readConversation(fileSource(file), options);
}

/** A file's lines, read in chunks on each pass. A pipe can be read only once, so its lines are kept. */
export function fileSource(file: string): Source {
  const isFile = reading(file, () => statSync(file).isFile());
  if (!isFile) return { file, lines: [...readLines(file)] };
  const longAsBytes = { [Symbol.iterator]: () => readLines(file, CHUNK_BYTES) };
  return { file, lines: { [Symbol.iterator]: () => readLines(file), longAsBytes } };
}

/** A whole text file, without its byte order mark. One that is not UTF-8 is refused. */
export function readText(file: string): string {
  const bytes = reading(file, () => readFileSync(file));
  return decodeText(bytes, file);
}

/** UTF-8 bytes as text, without a byte order mark. `file` names where they came from. */
export function decodeText(bytes: Uint8Array, file: string): string {
  // UTF-16 without a byte order mark is often valid UTF-8, but has a zero in each ASCII character.
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  throw new InputError("this is not UTF-8 text. Save it as UTF-8.", { file });
}

/** A file that holds one JSON document. */
export function readJson(file: string): Json {
  const text = readText(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, which may hold a key.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? text.slice(0, Number(position)).split("\n").length : undefined;
    throw new InputError("this is not valid JSON. Mend the file's syntax.", { file, line });
  }
}

/** A file's bytes, a piece at a time. */
export function* readChunks(file: string): Generator<Buffer> {
  const descriptor = reading(file, () => openSync(file, "r"));
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const size = reading(file, () => readSync(descriptor, chunk));
      if (size === 0) return;
      yield chunk.subarray(0, size);
    }
  } finally {
    closeSync(descriptor);
  }
}

function* readLines(file: string, mostDecoded?: number): Generator<Line> {
  const splitter = new LineSplitter(MAX_FILE_LINE_BYTES, mostDecoded);
  for (const chunk of readChunks(file)) {
    const lines = splitter.push(chunk);
    for (let at = 0; at < lines.length; at++) yield lines[at] as Line;
  }
  yield* splitter.end();
}

function reading<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read it: ${systemCause(error)}. Check the path.`, { file });
  }
}
