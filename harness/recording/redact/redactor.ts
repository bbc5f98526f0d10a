import type { Entry } from "../../wire/entry.ts";
import { isExactNumber } from "../../wire/exact-json.ts";
import { isObject, type Json, type JsonObject } from "../../wire/json.ts";
import { OVERSIZE } from "../../wire/lines.ts";
import { REDACTED } from "../format.ts";
import { byKey, mapBytes, mapFields, mapItems, mapTerminalOutput } from "../rewrite.ts";
import { replaceSpans } from "../spans.ts";
import { KnownSecrets } from "./known.ts";
import { isSecretName, isWorthHunting, looksGenerated } from "./names.ts";
import { EMAIL_ADDRESS, findShapes, type Secret } from "./shapes.ts";

/** What a part of a message holds, which decides how readily a field in it is taken for a secret. */
type Zone =
  /** A tool's or a user's own data: a field must look like a secret as well as be named like one. */
  | "data"
  | "protocol"
  /** `_meta`, errors, and messages about the account: e-mail addresses go too. */
  | "account"
  | "mcp"
  /** An MCP server's `env`, or `headers`: every value goes. */
  | "values";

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

/** How much is taken out. An agent's `answer` is the user's result, so only what is certain goes from it. */
export type Scope = "all" | "answer";

const CERTAIN_KINDS = new Set(["token", "private key"]);

/** Takes secrets out of entries. It remembers those that it saw in fields, and finds them in later text. */
export class Redactor {
  readonly #known = new KnownSecrets();
  readonly #onSecret: (kind: string, line: number) => void;
  readonly #given: string[] = [];
  #parent: Redactor | undefined;
  #learned = 0;
  #line = 0;
  #unfinished = false;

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

  /** The secrets in `text`, in order. With `unfinished`, more text may follow, so a start of one at its end counts. */
  find(text: string, unfinished = false, scope: Scope = "all"): Secret[] {
    if (text.length < 6 && !unfinished) return [];
    const shapes = findShapes(text, unfinished).filter(({ kind }) => scope === "all" || CERTAIN_KINDS.has(kind));
    const found = shapes.concat(this.#known.find(text, unfinished));
    const merged: Secret[] = [];
    for (const secret of found.sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (!last || secret.start >= last.end) merged.push(secret);
      else if (secret.end > last.end) [last.end, last.context.end] = [secret.end, secret.context.end];
    }
    return merged;
  }

  text(text: string, unfinished = false): string {
    const secrets = this.find(text, unfinished);
    if (secrets.length === 0) return text;
    for (const { kind } of secrets) this.#onSecret(kind, this.#line);
    return replaceSpans(text, secrets, () => REDACTED);
  }

  /** An agent's answer, without known values, unmistakable tokens and private keys. */
  answer(text: string): string {
    return replaceSpans(text, this.find(text, false, "answer"), () => REDACTED);
  }

  /** A value that is about to be written as JSON, without the secrets in its fields and in its text. */
  json<Value>(value: Value): Value {
    this.#unfinished = false;
    const learned = this.#learned;
    const changed = this.#value(value as Json, "", "protocol");
    return (this.#learned > learned ? this.#value(changed, "", "protocol") : changed) as Value;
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
    const zone = isAboutAccount(method ?? "") ? "account" : "protocol";
    const learned = this.#learned;
    let message = this.#object(entry.message, zone);
    // A secret may also stand in the message before the field that gave it away.
    if (this.#learned > learned) message = this.#object(message, zone);
    message = mapTerminalOutput(message, change);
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

  #value(value: Json, name: string, zone: Zone): Json {
    if (typeof value === "string") return isExactNumber(value) ? value : this.#string(value, name, zone);
    if (isObject(value)) return this.#object(value, zone);
    if (!Array.isArray(value)) return value;
    return mapItems(value, (item, index) => {
      // In a command line, the flag before a value is its name.
      const before = name === "args" ? value[index - 1] : undefined;
      return this.#value(item, typeof before === "string" && /^--[\w-]+$/.test(before) ? before : name, zone);
    });
  }

  #object(object: JsonObject, zone: Zone): JsonObject {
    const pairName = typeof object.value === "string" && typeof object.name === "string" ? object.name : undefined;
    // A select's options are pairs too, but there the name is a label: "API key".
    const isPair =
      pairName !== undefined && (zone === "values" || /^[\w-]*[_-][\w-]*$|^[A-Z]+$|^Authorization$/.test(pairName));
    return mapFields(
      object,
      (value, key) => {
        if (typeof value === "string" && zone !== "values" && WORD_KEYS.has(key) && /^[a-z_/]+$/.test(value))
          return value;
        if (isPair && key === "name") return value;
        return this.#value(value, isPair && key === "value" ? pairName : key, zoneOf(key, value, zone));
      },
      (key) => (key.length < 16 ? key : this.text(key)),
    );
  }

  #string(value: string, name: string, zone: Zone): string {
    if (value === "" || STANDS_IN.test(value)) return value;
    const isNamed = isSecretName(name)
      ? zone !== "data" || looksGenerated(value) || /^pass(?:word|wd|phrase)$/i.test(name)
      : isSettings(zone) && VAGUE_NAME.test(name) && /^(?=.*\d)[\w+=-][\w+/=.~-]{11,}$/.test(value);
    if (isNamed || zone === "values") {
      const bare = value.replace(/^(?:Bearer|Basic|Token|echo) /i, "");
      if (isNamed ? isWorthHunting(bare) : looksGenerated(bare) || /^[\w-]{16,}$/.test(bare)) this.#learn(bare);
      else for (const { start, end } of this.find(value)) this.#learn(value.slice(start, end));
      this.#onSecret(zone === "values" ? "value of a header or of an MCP variable" : "credential field", this.#line);
      return REDACTED;
    }
    const [, label, sign, rest] = (name === "args" && LABELLED.exec(value)) || [];
    if (label && rest) return this.text(label + sign + this.#string(rest, label === "args" ? "" : label, zone));
    if (isSettings(zone) && /^\s*\{\s*"/.test(value)) value = this.#unparsed(value, false);
    if (zone === "mcp" && /^https?:\/\//.test(value)) value = value.replace(URL_PART, (part) => this.#urlPart(part));
    if (zone === "account" && value.length < 1000 && value.includes("@")) {
      for (const [address] of value.matchAll(EMAIL_ADDRESS)) this.#learn(address);
    } else if (zone === "mcp") {
      for (const { start, end } of this.find(value)) this.#learn(value.slice(start, end));
    }
    return this.text(value, this.#unfinished && name === "text");
  }

  /** Hosted MCP servers take their key as a part of the URL, under any name or none. */
  #urlPart(part: string): string {
    return looksGenerated(part) ? this.#string(part, "token", "mcp") : part;
  }

  #learn(value: string): void {
    if (value.length < 6) return;
    this.#known.add(value);
    this.#learned++;
    if (this.#parent) this.#parent.#learn(value);
  }
}

function zoneOf(key: string, value: Json, zone: Zone): Zone {
  if (zone === "values" || typeof value !== "object") return zone;
  if (key === "mcpServers" && zone !== "data") return "mcp";
  if (zone === "data" || DATA_KEYS.has(key)) return "data";
  if (key === "headers" || key === "credentials" || key === "secrets" || (key === "env" && zone === "mcp"))
    return "values";
  return (key === "_meta" || key === "error") && zone !== "mcp" ? "account" : zone;
}

function isSettings(zone: Zone): boolean {
  return zone === "account" || zone === "mcp";
}
