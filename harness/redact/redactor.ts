import { isUtf8 } from "node:buffer";
import type { Extent } from "../protocol/streams/joiner.ts";
import type { Entry } from "../wire/entry.ts";
import { isExactNumber } from "../wire/exact-json.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../wire/json.ts";
import { OVERSIZE } from "../wire/lines.ts";
import { byKey, mapBytes, mapFields, mapItems } from "../wire/rewrite.ts";
import { replaceSpans, type Span } from "../wire/spans.ts";
import { KnownSecrets, type TextEnd } from "./known.ts";
import { REDACTED } from "./mark.ts";
import { isSecretName, namingOf } from "./names.ts";
import type { Secret } from "./reader.ts";
import { type Scope, search } from "./search.ts";
import { EMAIL_ADDRESS } from "./shapes.ts";
import { isPlaceholder, isSecretValue, isWorthHunting, looksGenerated } from "./values.ts";

export type { Scope };

/** What a part of a message holds, which decides how readily a field in it is taken for a secret. */
type MessagePart =
  /** A tool's or a user's own data: it may hold code, labels and placeholders under any name. */
  | "data"
  | "protocol"
  /** `_meta`, errors, and messages about the account: e-mail addresses go too. */
  | "account"
  | "mcp"
  /** An MCP server's `env`, or `headers`: every value goes. */
  | "values";

const COMMAND_KEYS = new Set(["args", "argv", "command", "cmd"]);
const DATA_KEYS = new Set(["rawInput", "rawOutput", "toolResponse", "requestedSchema"]);
// Their values are the protocol's own words, which a weak password may equal.
const WORD_KEYS = new Set(["method", "sessionUpdate", "type", "kind", "status", "state", "stopReason", "jsonrpc"]);
/** What a recording or a script holds in a secret's place. */
const STANDS_IN = new RegExp(String.raw`^(?:(?:Bearer|Basic|Token) )?(?:${REDACTED}|\{\{any\}\})$`);
/** Names that mean a secret only among settings, and only with a value that looks like one. */
const VAGUE_NAME = /^(?:--)?(?:key|auth)$/i;
/** An argument that names its own value: `--token=…`, `API_KEY=…`, `--env=API_KEY=…` or `X-Api-Key: …`. */
const LABELLED = /^((?:--env=|--header=)?[\w-]{1,100})(=|: ?(?!\/\/))(.+)$/;
const URL_PART = /(?<=[^/]\/|=)[\w=~-]{20,}(?=$|[/?&#])/g;
const isAboutAccount = byKey((method) => /auth|account|login|quota|provider|^initialize$/i.test(method));

/** What is hidden under a name may come again without it. */
const NAMED_KINDS = new Set(["named secret", "password in a command", "password in a URL"]);

/** Takes secrets out of entries. It remembers those that it saw in fields, and finds them in later text. */
export class Redactor {
  readonly #known = new KnownSecrets();
  readonly #onSecret: (kind: string, line: number) => void;
  readonly #given: string[] = [];
  #parent: Redactor | undefined;
  readonly #learned: string[] = [];
  #line = 0;
  #unfinished = false;
  #isChunk = false;
  /** The names of the session's folders, which a weak secret may equal. */
  readonly #folders = new Set<string>();

  constructor(secrets: readonly string[] = [], onSecret: (kind: string, line: number) => void = () => {}) {
    this.know(secrets);
    this.#onSecret = onSecret;
  }

  /** Adds values that the run was given as secrets. */
  know(values: Iterable<string>): void {
    for (const value of values) {
      this.#given.push(value);
      this.#known.add(value);
    }
  }

  /**
   * A redactor for one conversation. It starts from what the run was given, so that the bytes of one file never depend
   * on another, and it tells this one all that it learns.
   */
  branch(onSecret?: (kind: string, line: number) => void): Redactor {
    const branch = new Redactor(this.#given, onSecret);
    branch.#parent = this;
    return branch;
  }

  /** How many values its conversations have given away. */
  get learned(): number {
    return this.#learned.length;
  }

  /** A branch for reading a conversation again: it knows from the start all that this one has learned. */
  withHindsight(): Redactor {
    const branch = this.branch();
    branch.know(this.#learned);
    return branch;
  }

  /** The secrets in `text`, in order. With `unfinished`, more text may follow, so a start of one at its end counts. */
  find(text: string, unfinished = false, scope: Scope = "all"): Secret[] {
    return search(text, this.#known, unfinished ? "unfinished" : "final", scope).secrets;
  }

  startsKnown(text: string): boolean {
    return this.#known.hasStart(text);
  }

  /**
   * The stretches of a streamed text that must lie in one chunk, for each chunk to be judged as the whole would be.
   * Values are learned here, since one chunk may hold only a part of one.
   */
  indivisible(text: string, extent: Extent): Span[] {
    const { learned } = this;
    const { secrets, harmless } = search(text, this.#known, extent === "unfinished" ? extent : "final", "all");
    if (extent !== "unfinished") this.#learnNamed(text, secrets, extent === "whole");
    if (this.learned > learned) return this.indivisible(text, extent);
    return secrets.map(({ context }) => context).concat(harmless);
  }

  text(text: string, unfinished = false): string {
    return this.#text(text, unfinished ? "unfinished" : "final", false);
  }

  #text(text: string, ending: TextEnd, learns: boolean): string {
    const { secrets } = search(text, this.#known, ending, "all");
    if (secrets.length === 0) return text;
    for (const { kind } of secrets) this.#onSecret(kind, this.#line);
    if (learns) this.#learnNamed(text, secrets, ending === "final");
    const redacted = replaceSpans(text, secrets, () => REDACTED);
    // What is left may read otherwise now, and a second redaction must find nothing.
    return redacted === text ? text : this.#text(redacted, "final", false);
  }

  /** An agent's answer, without known values, unmistakable tokens and private keys. */
  answer(text: string): string {
    return replaceSpans(text, this.find(text, false, "answer"), () => REDACTED);
  }

  /** A value that is about to be written as JSON, without the secrets in its fields and in its text. */
  json<Value>(value: Value): Value {
    this.#unfinished = this.#isChunk = false;
    const { learned } = this;
    const changed = this.#value(value as Json, "", "protocol");
    return (this.learned > learned ? this.#value(changed, "", "protocol") : changed) as Value;
  }

  /** `entry` without its secrets, or itself if it holds none. `method` is that of the request for a response. */
  entry(entry: Entry, method: string | undefined, unfinished = false): Entry {
    this.#line = entry.line;
    this.#unfinished = unfinished;
    const change = (text: string): string => this.text(text);
    if (entry.kind === "stderr") return { ...entry, text: change(entry.text) };
    if (entry.kind === "noise" && entry.content !== OVERSIZE) {
      const { content } = entry;
      const lines = (text: string): string =>
        change(text).replace(/^[^\n]*"(?:mcpServers|_meta)"[^\n]*/gm, (line) => this.#unparsed(line, true));
      return { ...entry, content: typeof content === "string" ? lines(content) : mapBytes(content, lines) };
    }
    if (entry.kind !== "message") return entry;
    const part = isAboutAccount(method ?? "") ? "account" : "protocol";
    this.#isChunk = String(valueAt(entry.message, ["params", "update", "sessionUpdate"])).endsWith("_chunk");
    const { learned } = this;
    let message = this.#object(entry.message, part);
    // A secret may also stand in the message before the field that gave it away.
    if (this.learned > learned) message = this.#object(message, part);
    return message === entry.message ? entry : { ...entry, message };
  }

  /** JSON inside a string, or a frame that could not be read, has no fields to walk, but the same secrets. */
  #unparsed(json: string, isFrame: boolean): string {
    return json.replace(
      /("([\w-]{1,100})"\s?:\s?")((?:[^"\\]|\\.){1,8192})/g,
      (pair, start: string, name: string, value: string) =>
        (isFrame && name === "value") || isSecretName(name) ? start + this.#string(value, name, "values") : pair,
    );
  }

  #value(value: Json, name: string, part: MessagePart): Json {
    if (typeof value === "string") return isExactNumber(value) ? value : this.#string(value, name, part);
    if (isObject(value)) return this.#object(value, part, name);
    if (typeof value === "number" && part === "data" && namingOf(name) === "password" && value > 999) {
      return this.#string(String(value), name, part);
    }
    if (!Array.isArray(value)) return value;
    return mapItems(value, (item, index) => {
      // In a command line, the flag before a value is its name. Another flag is no value.
      const before = COMMAND_KEYS.has(name) && !/^--[a-z-]*(?:=|$)/.test(String(item)) ? value[index - 1] : undefined;
      return this.#value(item, typeof before === "string" && /^--[\w-]+$/.test(before) ? before : name, part);
    });
  }

  #object(object: JsonObject, part: MessagePart, name = ""): JsonObject {
    if (typeof object.cwd === "string" && this.#folders.size < 10_000) {
      for (const folder of object.cwd.split(/[/\\]/)) this.#folders.add(folder);
    }
    const label = object.name ?? object.key ?? object.Name ?? object.Key;
    const pairName =
      typeof (object.value ?? object.Value) === "string" && typeof label === "string" ? label : undefined;
    // A select's options are pairs too, but there the name is a label: "API key".
    const isPair =
      pairName !== undefined &&
      (part === "values" || part === "data" || /^[\w-]*[_-][\w-]*$|^[A-Z]+$|^Authorization$/.test(pairName));
    return mapFields(
      object,
      (value, key) => {
        if (typeof value === "string" && part !== "values" && WORD_KEYS.has(key) && /^[a-z_/]+$/.test(value))
          return value;
        if (isPair && key === "name" && part !== "data") return value;
        if (typeof value === "string" && holdsBytes(object, key, name, part))
          return this.#bytes(value, key === "blob" || !object.mimeType);
        if (object.kind === "Secret" && (key === "data" || key === "stringData"))
          return this.#value(value, key, "values");
        return this.#value(
          value,
          isPair && (key === "value" || key === "Value") ? pairName : key,
          partOf(key, value, part),
        );
      },
      (key) => (key.length < 16 ? key : this.text(key)),
    );
  }

  /** A field in base64 stays base64. A picture or a sound is left whole. */
  #bytes(base64: string, mayBeText: boolean): string {
    const bytes = Buffer.from(base64, "base64");
    if (/[^A-Za-z\d+/=\r\n]/.test(base64)) return this.text(base64);
    const changed =
      mayBeText || isUtf8(bytes) ? mapBytes(bytes, (text) => this.#text(text, "final", !this.#isChunk)) : bytes;
    return changed === bytes ? base64 : changed.toString("base64");
  }

  #string(value: string, name: string, part: MessagePart): string {
    if (value === "" || STANDS_IN.test(value)) return value;
    // A PIN is digits. Any other pin holds a version or a place.
    if (name === "pin" && /\D/.test(value)) return this.text(value);
    const isNamed = isSecretName(name)
      ? part !== "data" || isSecretData(value, name)
      : part === "data"
        ? name.length > 3 && isSecretData(value, name)
        : isSettings(part) && VAGUE_NAME.test(name) && /^(?=.*\d)[\w+=-][\w+/=.~-]{11,}$/.test(value);
    if (isNamed || part === "values") {
      const bare = value.replace(/^(?:Bearer|Basic|Token|echo) /i, "");
      if (isWorthHunting(bare) && (isNamed || looksGenerated(bare) || /^\w{16,}$/.test(bare))) this.#learn(bare);
      else this.#learnFrom(value);
      this.#onSecret(part === "values" ? "value of a header or of an MCP variable" : "credential field", this.#line);
      return REDACTED;
    }
    const [, label, sign, rest] = (name === "args" && LABELLED.exec(value)) || [];
    if (label && rest) return this.text(label + sign + this.#string(rest, label === "args" ? "" : label, part));
    if (isSettings(part) && /^\s*\{\s*"/.test(value)) value = this.#unparsed(value, false);
    if (part === "mcp" && /^https?:\/\//.test(value))
      value = value.replace(URL_PART, (segment) => this.#urlPart(segment));
    if (part === "account" && value.length < 1000 && value.includes("@")) {
      for (const [address] of value.matchAll(EMAIL_ADDRESS)) this.#learn(address);
    } else if (part === "mcp") {
      this.#learnFrom(value);
    }
    if (this.#unfinished && name === "text") return this.text(value, true);
    // A tool's input is sent again and again as it grows, and a chunk may end anywhere.
    const isGrowing = part === "data" || name === "title";
    return this.#text(value, isGrowing ? "growing" : "final", !this.#isChunk && name !== "data");
  }

  /** Hosted MCP servers take their key as a part of the URL, under any name or none. */
  #urlPart(segment: string): string {
    return looksGenerated(segment) ? this.#string(segment, "token", "mcp") : segment;
  }

  /** Unless the text `isWhole`, a value at its very end may go on. */
  #learnNamed(text: string, secrets: Secret[], isWhole: boolean): void {
    for (const { kind, start, end } of secrets) {
      const value = NAMED_KINDS.has(kind) && (isWhole || end < text.length) ? text.slice(start, end) : "";
      if (/^\S{8,500}$/.test(value) && isWorthHunting(value)) this.#learn(value);
    }
  }

  #learnFrom(text: string): void {
    for (const { start, end } of this.find(text)) {
      if (isWorthHunting(text.slice(start, end))) this.#learn(text.slice(start, end));
    }
  }

  #learn(value: string): void {
    if (value.length < 6 || this.#folders.has(value) || !this.#known.add(value)) return;
    this.#learned.push(value);
    if (this.#parent) this.#parent.#learn(value);
  }
}

function isSecretData(value: string, name: string): boolean {
  const naming = namingOf(name);
  if (naming === "password" && /^pass\w+$/i.test(name)) return !isPlaceholder(value);
  return isSecretValue(value.replace(/^(?:Bearer|Basic|Token) /i, ""), name, naming, "quoted");
}

/** Whether the protocol has base64 in this field of `object`, which stands under `name`. */
function holdsBytes(object: JsonObject, key: string, name: string, part: MessagePart): boolean {
  if (key !== "data") return key === "blob";
  return (
    "mimeType" in object ||
    object.sessionUpdate === "terminal_output_chunk" ||
    (name === "output" && part === "protocol")
  );
}

function partOf(key: string, value: Json, part: MessagePart): MessagePart {
  if (part === "values" || typeof value !== "object") return part;
  if (key === "mcpServers" && part !== "data") return "mcp";
  if (part === "data" || DATA_KEYS.has(key)) return "data";
  if (key === "headers" || key === "credentials" || key === "secrets" || (key === "env" && part === "mcp"))
    return "values";
  return (key === "_meta" || key === "error") && part !== "mcp" ? "account" : part;
}

function isSettings(part: MessagePart): boolean {
  return part === "account" || part === "mcp";
}
