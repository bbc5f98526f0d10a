import { parseExact, stringifyExact } from "../../wire/exact-json.ts";
import { InputError } from "../../wire/input-error.ts";
import { asObject, type Json, type JsonObject } from "../../wire/json.ts";
import { MAX_DEPTH, nestsTooDeep } from "../../wire/limits.ts";
import type { Captured } from "../capture.ts";
import type { CaptureLine } from "../format.ts";
import { contentLines, type Source } from "../source.ts";

// Logs that are one JSON document, and so are read whole.

const MAX_DOCUMENT = 400 * 2 ** 20;

/** Zed's "Copy All Messages". A response has its result, or its error, in `params`. */
export function zedLines(source: Source): Captured[] {
  const sides = { outgoing: "host", incoming: "agent", stderr: "stderr" } as const;
  return convert(source, "Zed", readDocument(source), ({ _direction, _type, id, method, params }) => {
    const from = Object.entries(sides).find(([direction]) => direction === _direction)?.[1];
    if (!from) return undefined;
    if (from === "stderr") return { from, line: typeof params === "string" ? params : stringifyExact(params ?? "") };
    if (_type === "response") {
      const { code, message } = asObject(params);
      const outcome = Number.isInteger(code) && typeof message === "string" ? "error" : "result";
      return { from, line: stringifyExact({ jsonrpc: "2.0", id, [outcome]: params ?? null }) };
    }
    const call = { jsonrpc: "2.0", id: _type === "request" ? id : undefined, method, params: params ?? undefined };
    return typeof method === "string" ? { from, line: stringifyExact(call) } : undefined;
  });
}

/** An export of acp-devtools. */
export function devtoolsLines(source: Source): Captured[] {
  return convert(
    source,
    "acp-devtools",
    asObject(readDocument(source)).messages,
    ({ direction, raw, payload, timestamp }) => {
      const from = direction === "editor-to-agent" ? "host" : direction === "agent-to-editor" ? "agent" : undefined;
      const line = typeof raw === "string" ? raw : payload ? stringifyExact(payload) : undefined;
      const at = typeof timestamp === "number" ? (new Date(timestamp).toJSON() ?? undefined) : undefined;
      return from && line !== undefined ? { from, line, at } : undefined;
    },
  );
}

function convert(
  { file }: Source,
  tool: string,
  messages: Json | undefined,
  lineOf: (message: JsonObject) => CaptureLine | undefined,
): Captured[] {
  if (!Array.isArray(messages))
    throw new InputError(`this is not a log of ${tool}: it has no list of messages. Check --from.`, { file });
  return messages.map((message, index) => {
    const value = lineOf(asObject(message));
    if (!value)
      throw new InputError(`message ${index + 1} is not in the form that ${tool} writes. Check --from.`, { file });
    return { value, place: { file, line: index + 1 } };
  });
}

function readDocument(source: Source): Json {
  const { file } = source;
  let text = "";
  let lines = 1;
  for (const place of contentLines(source)) {
    if (/^(?:<{7}|={7}|>{7})/.test(place.text))
      throw new InputError("this is a merge conflict marker. Resolve the conflict.", place);
    if (text.length > MAX_DOCUMENT)
      throw new InputError(`this log is larger than the limit of ${MAX_DOCUMENT / 2 ** 20} MiB. Export less.`, place);
    text += "\n".repeat(place.line - lines) + place.text;
    lines = place.line;
  }
  let document: Json;
  try {
    document = parseExact(text);
  } catch (error) {
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? text.slice(0, Number(position)).split("\n").length : lines;
    throw new InputError("this is not one whole JSON document. Export the log again, or check --from.", { file, line });
  }
  if (nestsTooDeep(document, text))
    throw new InputError(`this log nests deeper than the limit of ${MAX_DEPTH} levels. Flatten it.`, { file });
  return document;
}
