import { stripVTControlCharacters } from "node:util";
import type { JsonObject } from "../../wire/json.ts";
import { parseMessage } from "../../wire/message.ts";

/** A host's output without colours and `\u` escapes, so that raw text and JSON lines show the same words. */
export function unescaped(output: string): string {
  return stripVTControlCharacters(output).replace(/\\u([\da-f]{4})/gi, (_escape, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

/** The last line of `stdout` that is an outcome event. */
export function outcomeLine(stdout: string): JsonObject | undefined {
  const lines = stdout.split("\n").filter((line) => line.includes('"outcome"'));
  return lines.map((line) => parseMessage(line)).findLast((event) => event?.type === "outcome" && "outcome" in event);
}
