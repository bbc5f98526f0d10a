import { type Entry, entryOf } from "../wire/entry.ts";
import { InputError } from "../wire/input-error.ts";
import { asString, type JsonObject } from "../wire/json.ts";
import { MAX_DEPTH } from "../wire/limits.ts";
import { contentLines, parseObject, type Source } from "./source.ts";

export function isCaptureLine(value: JsonObject): boolean {
  return typeof value.line === "string" && (value.from === "host" || value.from === "agent" || value.from === "stderr");
}

/** The entries of a capture. A second `initialize` means that the agent was started again. */
export function* captureEntries(source: Source, parse?: (text: string) => unknown): Generator<Entry> {
  let initialized = false;
  for (const place of contentLines(source)) {
    const value = parseObject(place.text, place);
    if (!isCaptureLine(value)) {
      throw new InputError('a line of a capture is {"from":"host"|"agent"|"stderr","line":"…"}. Mend this one.', place);
    }
    const { line } = place;
    const text = value.line as string;
    const at = asString(value.at);
    if (typeof value.exit === "number") yield { kind: "exit", code: value.exit, line, at };
    else if (value.from === "stderr") yield { kind: "stderr", text: `${text}\n`, line, at };
    else {
      const content = typeof value.base64 === "string" ? Buffer.from(value.base64, "base64") : text;
      const entry = entryOf(value.from === "host" ? "host" : "agent", content, line, at, parse);
      if (entry.kind === "noise") {
        if (entry.content === text && isJsonObject(text)) {
          throw new InputError(`this message nests deeper than the limit of ${MAX_DEPTH} levels. Remove it.`, place);
        }
        entry.unterminated = value.unterminated === true;
      } else if (entry.from === "host" && entry.message.method === "initialize") {
        if (initialized) yield { kind: "restart", line, at };
        initialized = true;
      }
      yield entry;
    }
  }
}

function isJsonObject(text: string): boolean {
  try {
    return text.trimStart().startsWith("{") && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}
