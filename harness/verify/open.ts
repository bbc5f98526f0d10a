import { statSync } from "node:fs";
import { fileSource } from "../files/read.ts";
import { type Conversation, type ReadOptions, readConversation } from "../recording/conversation.ts";
import type { Source } from "../recording/source.ts";
import { InputError } from "../wire/input-error.ts";

// Each check makes its own pass over a recording. A small file is read and parsed once for all of them, and a large one
// anew for each, so that memory stays flat.
const SMALL_BYTES = 8 * 2 ** 20;
const MOST_WHOLE_BYTES = 256 * 2 ** 20;

export function openSource(file: string): Source {
  const source = fileSource(file);
  return statSync(file).size < SMALL_BYTES ? { file, lines: [...source.lines] } : source;
}

export function parsedOnce(source: Source, options?: ReadOptions): Conversation {
  const conversation = readConversation(source, options);
  return Array.isArray(source.lines) ? { ...conversation, entries: [...conversation.entries] } : conversation;
}

/** For `diff` and `show`, which must hold all of a conversation in memory. */
export function openWhole(file: string): Source {
  const source = fileSource(file);
  if (statSync(file).size <= MOST_WHOLE_BYTES) return source;
  const cause = `this file is larger than the limit of ${MOST_WHOLE_BYTES / 2 ** 20} MiB. Use its first lines, as from head.`;
  throw new InputError(cause, { file });
}
