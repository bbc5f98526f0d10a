import type { Entry } from "../wire/entry.ts";
import { parseExact } from "../wire/exact-json.ts";
import { type Captured, captureReader } from "./capture.ts";
import { readConversation } from "./conversation.ts";
import type { ForeignFormat } from "./foreign.ts";
import type { Header } from "./format.ts";
import { devtoolsLines, zedLines } from "./import/documents.ts";
import { jsonRpcLines } from "./import/jsonrpc.ts";
import { t3codeLines } from "./import/t3code.ts";
import type { Source } from "./source.ts";

const READERS = { jsonrpc: jsonRpcLines, zed: zedLines, "acp-devtools": devtoolsLines, t3code: t3codeLines };

export type LogFormat = "capture" | ForeignFormat;

/** What a log holds, ready to be normalised. */
export function readLog(source: Source, format: LogFormat): { entries: Iterable<Entry>; header: Partial<Header> } {
  if (format !== "capture") return { entries: entriesOf(READERS[format](source)), header: { source: "imported" } };
  const { entries, header = {} } = readConversation(source, { exact: true });
  return { entries, header };
}

function* entriesOf(lines: Iterable<Captured>): Generator<Entry> {
  const read = captureReader(parseExact);
  for (const line of lines) yield* read(line);
}
