import type { Frame } from "../../protocol/connection.ts";
import { GAP_METHOD } from "../../protocol/gaps.ts";
import { asArray, asObject, type Json, type JsonObject } from "../../wire/json.ts";
import { literally } from "../../wire/spans.ts";
import { type PlaceholderKind, sampleOf } from "../placeholders.ts";
import type { AgentFacts } from "../volatile.ts";
import {
  type FieldOwner,
  holdsId,
  holdsPath,
  isContent,
  kindOfField,
  ownerOf,
  ownerOfMessage,
  UUID,
} from "./fields.ts";
import type { Folders } from "./folders.ts";

const ID_KINDS: ReadonlySet<PlaceholderKind | undefined> = new Set(["session", "message", "tool", "terminal"] as const);
const HEAD = 4;
const MAX_HEADS = 16;
const MAX_PATH = 1024;
const MAX_REMEMBERED = 4096;
const MINUTE = 60_000;
/** A time may be written in whole seconds, and an agent starts just before its first frame. */
const CLOCK_SLACK = 2000;
const UUIDS = new RegExp(UUID, "g");
const WHOLE_UUID = new RegExp(`^${UUID}$`);

/** What the frames so far have told about the values that change from run to run. */
export class RunValues {
  readonly folders: Folders;
  /** The catalogue row of the agent, once it has named itself. */
  row: AgentFacts | undefined;
  /** The ids that fields have named, with the kind of the first such field. */
  readonly ids: Map<string, PlaceholderKind> = new Map();
  /** The UUIDs in the protocol's other id fields. */
  readonly uuids: Set<string> = new Set();
  /** The lengths of the ids that are looked for in text, the longest first. */
  idLengths: number[] = [];
  /** The titles of tools that are the path of a tool's file, without its first slash. */
  readonly rootedTitles: Set<string> = new Set();
  readonly #toolPaths = new Set<string>();
  readonly #idHeads = new Set<string>();
  /** A log with a gap may lack the `cwd` that tells whose machine it comes from. */
  #hasGap = false;
  #firstClock: string | undefined;
  #clock: string | undefined;
  /** The last time that a field gave as the agent's own, for a log that has no clock. */
  #agentClock = Number.NaN;

  constructor(folders: Folders) {
    this.folders = folders;
  }

  /** Changes whenever `folders.pattern()` or `idPattern` does. */
  get revision(): number {
    return this.folders.revision + this.#idHeads.size;
  }

  /** Matches wherever a known id may start. Ids mostly share a prefix; if they do not, any long word is tried. */
  get idPattern(): string {
    return this.#idHeads.size > MAX_HEADS ? String.raw`\b(?=[\w-]{8})\w` : [...this.#idHeads].map(literally).join("|");
  }

  tick(at: string | undefined): void {
    this.#firstClock ??= at;
    this.#clock = at ?? this.#clock;
  }

  learn({ from, kind, method, body, message, update }: Frame): void {
    if (update?.toolCallId !== undefined) this.#takeToolPaths(update);
    if (from === "host" && kind === "request" && method?.startsWith("session/")) {
      for (const path of [body.cwd, ...asArray(body.additionalDirectories)]) {
        if (typeof path === "string") this.folders.addWorking(path);
      }
    }
    this.#hasGap ||= method === GAP_METHOD;
    if (this.#hasGap) this.folders.guessHomesIn(JSON.stringify(message));
    this.#walk(message as Json, "", ownerOfMessage(method), method);
    if (from === "agent" && message.error !== undefined) this.#takeError(message.error);
  }

  #takeError(value: Json | undefined): void {
    if (typeof value === "string") this.folders.addProgramsIn(value);
    else if (typeof value === "object" && value) for (const part of Object.values(value)) this.#takeError(part);
  }

  #takeToolPaths({ locations, rawInput, title }: JsonObject): void {
    const inputs = Object.entries(asObject(rawInput)).flatMap(([key, value]) => (holdsPath(key) ? [value] : []));
    for (const path of [...asArray(locations).map((location) => asObject(location).path), ...inputs]) {
      if (typeof path === "string" && path.length < MAX_PATH) remember(this.#toolPaths, path);
    }
    if (typeof title === "string" && this.#toolPaths.has(`/${title}`)) remember(this.rootedTitles, title);
  }

  /** Whether a moment, in epoch milliseconds, falls in this run. */
  isOwnTime(time: number): boolean {
    if (this.#firstClock === undefined) return Math.abs(time - this.#agentClock) < MINUTE;
    return time > Date.parse(this.#firstClock) - CLOCK_SLACK && time < Date.parse(this.#clock ?? "") + CLOCK_SLACK;
  }

  #walk(value: Json | undefined, key: string, owner: FieldOwner, method: string | undefined): void {
    if (value === null || value === undefined || (method !== "initialize" && isContent(owner))) return;
    if (Array.isArray(value)) {
      for (const item of value) this.#walk(item, key, owner, method);
    } else if (typeof value === "object") {
      for (const field in value) this.#walk(value[field], field, ownerOf(value, field, owner, method), method);
    } else {
      // A login command names the agent's own files, before any session has told whose machine this is.
      if (method === "initialize" && typeof value === "string") {
        this.folders.addHomeOf(value);
        if (key === "command" || key === "args") this.folders.addProgram(value);
      } else if ((key === "args" || key === "command") && typeof value === "string") this.folders.guessHomeOf(value);
      if (!isContent(owner)) this.#takeField(key, value);
    }
  }

  #takeField(key: string, value: string | number | boolean): void {
    const kind = kindOfField(key, value);
    if (ID_KINDS.has(kind)) this.#addId(value as string, kind as PlaceholderKind);
    else if (kind === "time" || kind === "epoch") {
      if (value !== sampleOf(kind)) this.#agentClock = new Date(value as string | number).getTime();
    } else if (typeof value === "string" && holdsId(key)) {
      for (const uuid of value.match(UUIDS) ?? []) this.uuids.add(uuid);
    }
  }

  #addId(id: string, kind: PlaceholderKind): void {
    if (this.ids.has(id)) return;
    this.ids.set(id, kind);
    // A UUID is found by its shape.
    if (!isDistinctive(id) || WHOLE_UUID.test(id)) return;
    if (this.#idHeads.size <= MAX_HEADS) this.#idHeads.add(id.slice(0, HEAD));
    if (!this.idLengths.includes(id.length)) this.idLengths = [...this.idLengths, id.length].sort((a, b) => b - a);
  }
}

/** Adds to a set, and lets its older half go when it is full. */
function remember(set: Set<string>, text: string): void {
  if (set.add(text).size <= MAX_REMEMBERED) return;
  for (const old of set) if (set.size > MAX_REMEMBERED / 2) set.delete(old);
}

/** Whether an id is long enough not to equal another value by chance. */
export function isDistinctive(id: string): boolean {
  return id.length >= 12 || (id.length >= 8 && /\d/.test(id));
}

/** Whether an id is more than words and a small number, such as `read-file-1`, which content may hold by itself. */
export function isUnmistakable(id: string): boolean {
  if (!/[A-Za-z]/.test(id)) return id.length >= 12;
  return isDistinctive(id) && /\d{5}|\d[A-Za-z]{1,40}\d|[A-Za-z]\d{1,4}[A-Za-z]|(?:[a-z]{1,2}[A-Z]{1,3}){3}/.test(id);
}
