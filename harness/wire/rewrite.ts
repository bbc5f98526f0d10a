import { isUtf8 } from "node:buffer";
import { asObject, type Json, type JsonObject } from "./json.ts";
import type { Message } from "./message.ts";

// Frames are never changed in place, and most need no change, so these copy only what differs.

export function mapItems(items: Json[], change: (item: Json, index: number) => Json): Json[] {
  let copy: Json[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as Json;
    const changed = change(item, index);
    if (changed === item) continue;
    copy ??= [...items];
    copy[index] = changed;
  }
  return copy ?? items;
}

export function mapFields(
  object: JsonObject,
  changeValue: (value: Json, key: string) => Json,
  changeKey: (key: string) => string,
): JsonObject {
  let copy: JsonObject | undefined;
  let renamed = false;
  for (const key in object) {
    const value = object[key] as Json;
    renamed ||= changeKey(key) !== key;
    const changed = changeValue(value, key);
    if (changed === value) continue;
    copy ??= { ...object };
    copy[key] = changed;
  }
  if (!renamed) return copy ?? object;
  return Object.fromEntries(Object.entries(copy ?? object).map(([key, value]) => [changeKey(key), value]));
}

/** A copy of `object` with another value at `path`. */
export function withValueAt(object: JsonObject, [key, ...rest]: readonly string[], value: Json): JsonObject {
  const field = key as string;
  return { ...object, [field]: rest.length > 0 ? withValueAt(asObject(object[field]), rest, value) : value };
}

/** Changes the text in `bytes`. Bytes that are not UTF-8 are read one to a character, so that the rest survive. */
export function mapBytes(bytes: Buffer, change: (text: string) => string): Buffer {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const text = bytes.toString(encoding);
  const changed = change(text);
  return changed === text ? bytes : Buffer.from(changed, encoding);
}

/** Changes the terminal output of a v2 update, which travels in base64. */
export function mapTerminalOutput(message: Message, change: (text: string) => string): Message {
  const update = asObject(asObject(message.params).update);
  const isChunk = update.sessionUpdate === "terminal_output_chunk";
  if (!isChunk && update.sessionUpdate !== "terminal_update") return message;
  const { data } = isChunk ? update : asObject(update.output);
  if (typeof data !== "string") return message;
  const bytes = Buffer.from(data, "base64");
  const changed = mapBytes(bytes, change);
  const path = isChunk ? ["params", "update", "data"] : ["params", "update", "output", "data"];
  return changed === bytes ? message : withValueAt(message, path, changed.toString("base64"));
}

/** Remembers `describe`'s answer for each key. Keys that are data, such as paths, must not fill the memory. */
export function byKey<Answer>(describe: (key: string) => Answer): (key: string) => Answer {
  const answers = new Map<string, Answer>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) {
      answer = describe(key);
      if (answers.size < 10_000 && key.length < 100) answers.set(key, answer);
    }
    return answer;
  };
}

/** A field's name as lower-case words, however it was spelled: `apiKey` and `API_KEY` both give `api key`. */
export function wordsOf(name: string): string {
  return name
    .slice(-100)
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
}
