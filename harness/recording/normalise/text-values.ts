import { added } from "../../wire/maps.ts";
import { type Found, withoutOverlaps } from "../../wire/spans.ts";
import { FORMS, type Form, type PlaceholderKind, sampleOf } from "../placeholders.ts";
import type { CompiledPattern } from "../volatile.ts";
import { type FieldOwner, holdsId, holdsPath, ISO_TIME, isContent, UUID } from "./fields.ts";
import type { FolderSpelling } from "./folders.ts";
import { LEAD, startsPath } from "./path-start.ts";
import { isDistinctive, isUnmistakable, type RunValues } from "./run-values.ts";

/** A value in text that may change from run to run. One with no `kind` only came close, and stays. */
export interface TextValue extends Found {
  kind?: PlaceholderKind;
  /** For a folder, which one. */
  name?: string;
  form?: Form | undefined;
  /** For a Windows folder, the rest of the path, which the span includes. */
  rest?: string;
}

// Each trigger starts with a rare character, and the rest of the value is looked at only where one is found.
const TRIGGERS = String.raw`-[\dA-Fa-f]{4}-[\dA-Fa-f]{4}-|-\d\d-\d\dT|127\.0\.0\.1:|localhost:|\[::1\]:|1\d{12}|${sampleOf("any")}`;
const NEUTRAL_TEXT = " ".repeat(1024);
const WHOLE_UUID = new RegExp(String.raw`(?<![\dA-Fa-f]{4})${UUID}(?![\dA-Fa-f]{4})`, "y");
const TIME = new RegExp(ISO_TIME, "y");
const PORT = /\d{4,5}(?!\d)/y;
const NAME_GOES_ON = /^(?:[\p{L}\p{N}_]|[.-][\p{L}\p{N}_])/u;
const WORD_CAME_BEFORE = /(?<!\\(?=[nrt])|\[[\d;]*(?=m))[A-Za-z\d]$/;
const LOOKS_AHEAD = /(?:reset|retry|again|until|resume|expire|available|refresh|renew)[^.\n]{0,30}$/i;

/** Finds the values in a text that change from run to run. */
export class TextValues {
  readonly #runValues: RunValues;
  /** By the form of folder that they leave out. */
  readonly #triggers = new Map<Form | undefined, RegExp>();
  #revision = -1;
  readonly #masks: CompiledPattern[];
  /** The patterns of the agent's catalogue row. */
  patterns: CompiledPattern[] = [];

  constructor(runValues: RunValues, masks: CompiledPattern[]) {
    this.#masks = masks;
    this.#runValues = runValues;
  }

  /** In order, and none inside another. `key` names the field that `text` fills. */
  find(text: string, owner: FieldOwner, key = ""): TextValue[] {
    const values: TextValue[] = [];
    for (const patterns of owner === "file" ? [this.#masks] : [this.#masks, this.patterns]) {
      for (const pattern of patterns) {
        for (const found of pattern.find(text)) values.push(this.#patternValue(text, found, pattern));
      }
    }
    const triggers = this.#currentTriggers(key === "title");
    triggers.lastIndex = 0;
    for (let trigger = triggers.exec(text); trigger; trigger = triggers.exec(text)) {
      const value = this.#runValues.folders.spellings.has(trigger[0])
        ? this.#folderAt(text, trigger.index, trigger[0], owner, key)
        : (this.#idAt(text, trigger.index, owner, key) ?? this.#shapeAt(text, trigger.index, trigger[0], owner));
      if (value) values.push(value);
      triggers.lastIndex = value?.kind ? value.end : trigger.index + 1;
    }
    return values.length < 2
      ? values
      : [...withoutOverlaps(values.filter(({ kind }) => kind)), ...values.filter(({ kind }) => !kind)];
  }

  #patternValue(text: string, found: Found, { as: kind, form }: CompiledPattern): TextValue {
    if (kind !== "cwd" && kind !== "home") return { kind, ...found, form };
    // A pattern cannot tell where a folder's name ends if it has a space in it, but the known folder can.
    const known = FORMS[form ?? "text"](this.#runValues.folders.working ?? "");
    const end =
      kind === "cwd" && text.startsWith(known, found.start)
        ? Math.max(found.end, found.start + known.length)
        : found.end;
    return { ...found, end, kind, form, name: kind };
  }

  /** A folder with no first slash counts only in a title. It starts with a letter, which would slow the search of any text. */
  #currentTriggers(isTitle: boolean): RegExp {
    const { revision } = this.#runValues;
    const except = isTitle ? undefined : "bare";
    if (revision !== this.#revision) this.#triggers.clear();
    this.#revision = revision;
    return this.#triggers.get(except) ?? added(this.#triggers, except, this.#triggersWithout(except));
  }

  #triggersWithout(form: Form | undefined): RegExp {
    const { folders, idPattern } = this.#runValues;
    const triggers = new RegExp([folders.pattern(form), TRIGGERS, idPattern].filter(Boolean).join("|"), "g");
    // The engine tunes a pattern to the first text that it meets, and an id alone makes it slow on all later ones.
    triggers.test(NEUTRAL_TEXT);
    return triggers;
  }

  /** Where `longest` is only the start of a longer name, a folder that it lies in may still stand there. */
  #folderAt(text: string, start: number, longest: string, owner: FieldOwner, key: string): TextValue | undefined {
    let missed: TextValue | undefined;
    for (let length = longest.length; length > 0; length--) {
      const spelling = this.#runValues.folders.spellings.get(longest.slice(0, length));
      // A file that names the install is the user's, and is written again on replay.
      if (spelling?.name === "install" && owner === "file") continue;
      if (!spelling || !this.#mayStandIn(text, key, start, spelling)) continue;
      const found = folderAt(text, start, start + length, spelling, isContent(owner), holdsPath(key));
      if (found.kind) return missed ? { ...found, context: missed.context } : found;
      missed ??= found;
    }
    return missed;
  }

  #mayStandIn(text: string, key: string, start: number, { form, isShort }: FolderSpelling): boolean {
    // Without its slash a folder reads like any relative path.
    if (form === "bare") return key === "title" && start === 0 && this.#runValues.rootedTitles.has(text);
    return !isShort || holdsPath(key);
  }

  #idAt(text: string, start: number, owner: FieldOwner, key: string): TextValue | undefined {
    const isSafe = owner === "plumbing" || (!isContent(owner) && holdsId(key)) ? isDistinctive : isUnmistakable;
    for (const length of this.#runValues.idLengths) {
      const id = text.slice(start, start + length);
      const kind = this.#runValues.ids.get(id);
      if (!kind || !isSafe(id)) continue;
      const end = start + id.length;
      const isPart = /[A-Za-z\d]/.test(text.charAt(end)) || WORD_CAME_BEFORE.test(leadOf(text, start));
      return isPart ? nearMiss(start, end) : value(kind, start, end);
    }
    return undefined;
  }

  #shapeAt(text: string, at: number, trigger: string, owner: FieldOwner): TextValue | undefined {
    const end = at + trigger.length;
    if (trigger === sampleOf("any")) return value("any", at, end);
    if (trigger.endsWith(":")) {
      const port = owner === "plumbing" && matchAt(PORT, text, end);
      return port
        ? { ...value("port", end, end + port.length), context: { start: at, end: end + port.length } }
        : undefined;
    }
    if (/^1\d{12}$/.test(trigger)) {
      const standsAlone = !/[\d.]/.test(text.charAt(at - 1)) && !/\d/.test(text.charAt(end));
      const isOwn = Number(trigger) === sampleOf("epoch") || this.#isOwnTime(text, at, Number(trigger));
      return standsAlone && isOwn ? value("epoch", at, end) : undefined;
    }
    const time = matchAt(TIME, text, at - 4);
    if (time) {
      // A time with no zone would be read in this machine's.
      const moment = /Z|[+-]\d\d:?\d\d$/.test(time) ? Date.parse(time) : Number.NaN;
      const isOwn = time === sampleOf("time") || this.#isOwnTime(text, at - 4, moment);
      return isOwn ? value("time", at - 4, at - 4 + time.length) : undefined;
    }
    const uuid = matchAt(WHOLE_UUID, text, at - 8);
    return uuid ? value(this.#runValues.ids.get(uuid) ?? "uuid", at - 8, at - 8 + uuid.length) : undefined;
  }

  #isOwnTime(text: string, at: number, moment: number): boolean {
    return this.#runValues.isOwnTime(moment) && !LOOKS_AHEAD.test(text.slice(Math.max(0, at - 40), at));
  }
}

/** In content a Windows path stays as it is written, but that a field which holds a path loses its single backslashes. */
function folderAt(
  text: string,
  start: number,
  end: number,
  spelling: FolderSpelling,
  inContent: boolean,
  inPathField: boolean,
): TextValue {
  const { name, isWindows, isSure } = spelling;
  const form = spelling.form ?? (inContent ? spelling.inContent : undefined);
  const kind = name === "home" || name === "install" ? name : "cwd";
  if (isSure) return { ...value(kind, start, end), name, form };
  const before = leadOf(text, start);
  const after = text.slice(end, end + 200);
  const isUrl = (isWindows ? /file:\/\/\/?$/ : /file:\/\/$/).test(before);
  const goesOn = form !== "slug" && NAME_GOES_ON.test(after);
  if (goesOn || !(isUrl || startsPath(before, after, form))) return nearMiss(start, end);
  if (isUrl) {
    const urlForm = formInUrl(spelling, text.slice(start, end), before);
    const takesSlash = before.endsWith("///") && (urlForm === "url" || urlForm === "unescaped");
    return {
      kind,
      name,
      form: urlForm,
      start: takesSlash ? start - 1 : start,
      end,
      context: { start: start - 8, end },
    };
  }
  // What shows that a path starts here must stay in one chunk with it, unless a chunk's start shows as much.
  const context = { start: /(?:^|[\s"'`(])$/.test(before) ? start : start - LEAD, end };
  if (before.endsWith("**")) context.end += after.indexOf("**") + 2;
  if (!isWindows || form || (inContent && !inPathField)) return { kind, start, end, context, name, form };
  // Spaces belong to the path only where the whole text is one.
  const rest =
    matchAt(
      start === 0 ? /(?:\\+[^\\\n"<>|:*?]+)+$|(?:\\+[^\\\s"'<>|:*?]+)*/y : /(?:\\+[^\\\s"'<>|:*?]+)*/y,
      text,
      end,
    ) ?? "";
  return { ...value(kind, start, end + rest.length), name, rest: rest.replace(/\\+/g, "/") };
}

/** A folder with nothing to escape is spelled alike in a URL, and counts as escaped. */
function formInUrl({ form, isWindows, inContent }: FolderSpelling, written: string, before: string): Form {
  if (form) return "url";
  if (isWindows && (inContent !== "slashes" || !before.endsWith("///"))) return inContent ?? "text";
  return FORMS.url(written) === FORMS.unescaped(written) ? "url" : "unescaped";
}

function value(kind: PlaceholderKind, start: number, end: number): TextValue {
  return { kind, start, end, context: { start, end } };
}

/** Part of a longer name. It takes the characters on both sides to see that. */
function nearMiss(start: number, end: number): TextValue {
  return { start, end, context: { start: start - LEAD, end: end + 2 } };
}

function leadOf(text: string, start: number): string {
  return text.slice(Math.max(0, start - LEAD), start);
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return (at >= 0 && pattern.exec(text)?.[0]) || undefined;
}
