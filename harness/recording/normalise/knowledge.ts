import type { Frame } from "../../protocol/connection.ts";
import { asArray, type Json } from "../../wire/json.ts";
import type { Kind } from "../placeholders.ts";
import { literally } from "../spans.ts";
import { kindOfField, type Zone, zoneOf } from "./fields.ts";
import type { Folders } from "./folders.ts";

const ID_KINDS: ReadonlySet<Kind | undefined> = new Set(["session", "message", "tool", "terminal"] as const);
const HEAD = 4;
const MAX_HEADS = 16;
const MINUTE = 60_000;

/** What the frames so far have told about the values that change from run to run. */
export class Knowledge {
  readonly folders: Folders;
  /** The ids that fields have named, with the kind of the first such field. */
  readonly ids: Map<string, Kind> = new Map();
  /** The lengths of the ids that are looked for in text, the longest first. */
  idLengths: number[] = [];
  readonly #idHeads = new Set<string>();
  #firstClock: string | undefined;
  #clock: string | undefined;
  /** The last time that a field gave as the agent's own. */
  #agentClock = Number.NaN;

  constructor(folders: Folders) {
    this.folders = folders;
  }

  /** Changes whenever `folders.pattern` or `idPattern` does. */
  get revision(): number {
    return this.folders.spellings.size + this.#idHeads.size;
  }

  /** Matches wherever a known id may start. Ids mostly share a prefix; if they do not, any long word is tried. */
  get idPattern(): string {
    return this.#idHeads.size > MAX_HEADS ? String.raw`\b(?=[\w-]{8})\w` : [...this.#idHeads].map(literally).join("|");
  }

  tick(at: string | undefined): void {
    this.#firstClock ??= at;
    this.#clock = at ?? this.#clock;
  }

  learn({ from, kind, method, body, message }: Frame): void {
    if (from === "host" && kind === "request" && method?.startsWith("session/")) {
      for (const path of [body.cwd, ...asArray(body.additionalDirectories)]) {
        if (typeof path === "string") this.folders.addWorking(path);
      }
    }
    this.#walk(message as Json, "", "protocol", method);
  }

  /** Whether a moment, in epoch milliseconds, falls in this run. */
  isOwnTime(time: number): boolean {
    const sinceStart = time - Date.parse(this.#firstClock ?? "");
    const ahead = time - Date.parse(this.#clock ?? "");
    return (sinceStart > -MINUTE && ahead < 1000) || Math.abs(time - this.#agentClock) < MINUTE;
  }

  #walk(value: Json | undefined, key: string, zone: Zone, method: string | undefined): void {
    if (value === null || value === undefined || (method !== "initialize" && (zone === "prose" || zone === "file")))
      return;
    if (Array.isArray(value)) {
      for (const item of value) this.#walk(item, key, zone, method);
    } else if (typeof value === "object") {
      for (const field in value) this.#walk(value[field], field, zoneOf(field, zone, method), method);
    } else {
      // A login command names the agent's own files, before any session has told whose machine this is.
      if (method === "initialize" && typeof value === "string") this.folders.addHomeOf(value);
      const kind = kindOfField(key, value, zone);
      if (ID_KINDS.has(kind)) this.#addId(value as string, kind as Kind);
      else if (kind === "time") this.#agentClock = Date.parse(value as string);
      else if (kind === "epoch") this.#agentClock = Number(value);
    }
  }

  #addId(id: string, kind: Kind): void {
    if (this.ids.has(id)) return;
    this.ids.set(id, kind);
    // A UUID is found by its shape.
    if (!isDistinctive(id) || /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id)) return;
    if (this.#idHeads.size <= MAX_HEADS) this.#idHeads.add(id.slice(0, HEAD));
    if (!this.idLengths.includes(id.length)) this.idLengths = [...this.idLengths, id.length].sort((a, b) => b - a);
  }
}

/** Whether an id cannot be mistaken for a word, so that it is safe to mask in any text. */
export function isDistinctive(id: string): boolean {
  return id.length >= 12 || (id.length >= 8 && /\d/.test(id));
}
