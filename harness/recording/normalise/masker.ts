import { INFO_KEYS } from "../../protocol/versions.ts";
import { isExactNumber } from "../../wire/exact-json.ts";
import { asObject, isObject, type Json } from "../../wire/json.ts";
import type { Message } from "../../wire/message.ts";
import { escapeText, fillText, isFree, type Kind, sampleValue } from "../placeholders.ts";
import { mapFields, mapItems, mapTerminalOutput, withValueAt } from "../rewrite.ts";
import { replaceSpans } from "../spans.ts";
import { ISO_TIME, isGeneratedId, isIdField, kindOfField, type Zone, zoneOf } from "./fields.ts";
import type { Knowledge } from "./knowledge.ts";
import { type Numbering, numberingKey } from "./numbering.ts";
import type { TextValue, TextValues } from "./text-values.ts";

/** Where systems start handing out ports. In prose, a lower one is a port that someone chose. */
const FIRST_PASSING_PORT = 32_768;
/** The name, in the numbering, of a value that is the user's own. */
const OWN = "";
const TIMES = new RegExp(ISO_TIME, "g");
const NUMBER_KINDS: ReadonlySet<Kind | undefined> = new Set(["pid", "port", "epoch", "unixtime", "duration"] as const);

/** Puts placeholders where values change from run to run, and escapes a user's own braces. */
export class Masker {
  readonly #knowledge: Knowledge;
  readonly #values: TextValues;
  readonly #numbering: Numbering;
  #method: string | undefined;
  #namesSessions = false;

  constructor(knowledge: Knowledge, values: TextValues, numbering: Numbering) {
    this.#knowledge = knowledge;
    this.#values = values;
    this.#numbering = numbering;
  }

  /** `method` is the message's own, or that of the request which it answers. */
  message(message: Message, method: string | undefined): Message {
    const { params } = message;
    this.#method = method;
    this.#namesSessions =
      method === "session/list" || asObject(asObject(params).update).sessionUpdate === "session_info_update";
    const stable = mapTerminalOutput(message, (text) => this.withSamples(text));
    const masked = this.#value(stable as Json, "", "protocol") as Message;
    const info =
      method === "initialize" && INFO_KEYS.find((key) => typeof asObject(asObject(params)[key]).version === "string");
    return info ? withValueAt(masked, ["params", info, "version"], "{{version}}") : masked;
  }

  text(text: string, zone: Zone): string {
    const found = this.#values.find(text);
    if (found.length === 0) return escapeText(text);
    const values = found.filter((value) => this.#changes(value, text.slice(value.start, value.end), zone));
    return replaceSpans(text, values, (value) => this.#placeholder(value, text), escapeText);
  }

  /** For text that is stored in base64, which cannot hold a placeholder: each value gives way to its sample. */
  withSamples(text: string): string {
    return fillText(this.text(text, "protocol"), sampleValue);
  }

  #value(value: Json, key: string, zone: Zone): Json {
    if (isObject(value)) {
      return mapFields(
        value,
        (child, field) => this.#value(child, field, zoneOf(field, zone, this.#method)),
        (field) => (/^[A-Za-z_]*$/.test(field) ? field : this.text(field, zone)),
      );
    }
    if (Array.isArray(value)) return mapItems(value, (item) => this.#value(item, key, zone));
    const isKnownId = typeof value === "string" && isIdField(key) && this.#knowledge.ids.has(value);
    const kind = kindOfField(key, value, isKnownId ? "protocol" : zone);
    if (kind) return `{{${this.#name(kind, String(value))}}}`;
    if (typeof value !== "string" || isExactNumber(value)) return value;
    const folder = key === "cwd" || key === "additionalDirectories" ? this.#knowledge.folders.nameOf(value) : undefined;
    if (folder) return `{{${folder}}}`;
    const masked = this.text(value, zone);
    if (masked === value && zone === "protocol" && isGeneratedId(key, value)) return `{{${this.#name("uuid", value)}}}`;
    // Agents name an untitled session after the moment that it began.
    return key === "title" && this.#namesSessions ? masked.replace(TIMES, "{{time}}") : masked;
  }

  #changes({ kind }: TextValue, text: string, zone: Zone): boolean {
    const { names } = this.#numbering;
    if (kind === "port")
      return zone === "protocol" || names.has(numberingKey(kind, text)) || Number(text) >= FIRST_PASSING_PORT;
    if (kind !== "uuid") return kind !== undefined;
    // A UUID that is first seen in a file is the user's, and a replay must not write another one there.
    if (zone === "file" && !names.has(text)) this.#numbering.keep(text, OWN);
    return names.get(text) !== OWN;
  }

  #placeholder({ kind, name, form, rest = "", start, end }: TextValue, text: string): string {
    const staysText = NUMBER_KINDS.has(kind) && end - start === text.length;
    const spelled = staysText ? "text" : form;
    return `{{${name ?? this.#name(kind as Kind, text.slice(start, end))}${spelled ? `|${spelled}` : ""}}}${escapeText(rest)}`;
  }

  #name(kind: Kind, value: string): string {
    if (isFree(kind)) return kind;
    const key = numberingKey(kind, value);
    return this.#numbering.name(kind, this.#numbering.names.get(key) === OWN ? `${kind} ${value}` : key);
  }
}
