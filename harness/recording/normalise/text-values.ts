import { FORMS, type Form, type Kind, sampleOf } from "../placeholders.ts";
import { type Found, withoutOverlaps } from "../spans.ts";
import type { CompiledPattern } from "../volatile.ts";
import { ISO_TIME } from "./fields.ts";
import type { Spelling } from "./folders.ts";
import { isDistinctive, type Knowledge } from "./knowledge.ts";

/** A value in text that may change from run to run. One with no `kind` only came close, and stays. */
export interface TextValue extends Found {
  kind?: Kind;
  /** For a folder, which one. */
  name?: string;
  form?: Form | undefined;
  /** For a Windows folder, the rest of the path, which the span includes. */
  rest?: string;
}

// Each cue starts with a rare character, and the rest of the value is looked at only where one is found.
const CUES = String.raw`-[\dA-Fa-f]{4}-[\dA-Fa-f]{4}-|-\d\d-\d\dT|127\.0\.0\.1:|localhost:|\[::1\]:|1\d{12}|${sampleOf("any")}`;
const NEUTRAL_TEXT = " ".repeat(1024);
const UUID = /(?<![\dA-Fa-f]{4})[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}(?![\dA-Fa-f]{4})/y;
const TIME = new RegExp(ISO_TIME, "y");
const PORT = /\d{4,5}(?!\d)/y;
const NAME_GOES_ON = /^(?:[\p{L}\p{N}_]|[.-][\p{L}\p{N}_])/u;
// An escaped newline, a colour code and the `a` of a diff header are not part of a name.
const NAME_CAME_BEFORE = /(?<!\\(?=[nrt])|\[[\d;]*(?=m)|(?:^|\s)(?=[ab]))[\p{L}\p{N}_.~-]$/u;
const LOOKS_AHEAD = /(?:reset|retry|again|until|resume|expire|available|refresh|renew)[^.\n]{0,30}$/i;

/** Finds the values in a text that change from run to run. */
export class TextValues {
  readonly #knowledge: Knowledge;
  #cues = /$^/g;
  #revision = -1;
  /** The patterns of the agent's catalogue row, and the user's. */
  patterns: CompiledPattern[] = [];

  constructor(knowledge: Knowledge) {
    this.#knowledge = knowledge;
  }

  /** In order, and none inside another. */
  find(text: string): TextValue[] {
    const values: TextValue[] = [];
    for (const pattern of this.patterns) {
      for (const found of pattern.find(text)) values.push(this.#patternValue(text, found, pattern));
    }
    const cues = this.#currentCues();
    cues.lastIndex = 0;
    for (let cue = cues.exec(text); cue; cue = cues.exec(text)) {
      const spelling = this.#knowledge.folders.spellings.get(cue[0]);
      const value = spelling
        ? folderAt(text, cue.index, cues.lastIndex, spelling)
        : (this.#idAt(text, cue.index) ?? this.#shapeAt(text, cue.index, cue[0]));
      if (value) values.push(value);
      cues.lastIndex = value?.kind ? value.end : cue.index + 1;
    }
    return values.length < 2
      ? values
      : [...withoutOverlaps(values.filter(({ kind }) => kind)), ...values.filter(({ kind }) => !kind)];
  }

  #patternValue(text: string, found: Found, { as: kind, form }: CompiledPattern): TextValue {
    if (kind !== "cwd" && kind !== "home") return { ...found, kind, form };
    // A pattern cannot tell where a folder's name ends if it has a space in it, but the known folder can.
    const known = FORMS[form ?? "text"](this.#knowledge.folders.working ?? "");
    const end =
      kind === "cwd" && text.startsWith(known, found.start)
        ? Math.max(found.end, found.start + known.length)
        : found.end;
    return { ...found, end, kind, form, name: kind };
  }

  #currentCues(): RegExp {
    const { revision, folders } = this.#knowledge;
    if (revision !== this.#revision) {
      this.#cues = new RegExp([folders.pattern, CUES, this.#knowledge.idPattern].filter(Boolean).join("|"), "g");
      // The engine tunes a pattern to the first text that it meets, and an id alone makes it slow on all later ones.
      this.#cues.test(NEUTRAL_TEXT);
      this.#revision = revision;
    }
    return this.#cues;
  }

  #idAt(text: string, start: number): TextValue | undefined {
    for (const length of this.#knowledge.idLengths) {
      const id = text.slice(start, start + length);
      const kind = this.#knowledge.ids.get(id);
      if (!kind || !isDistinctive(id)) continue;
      const end = start + id.length;
      return /[A-Za-z\d]/.test(text.charAt(end)) ? nearMiss(start, end) : value(kind, start, end);
    }
    return undefined;
  }

  #shapeAt(text: string, at: number, cue: string): TextValue | undefined {
    const end = at + cue.length;
    if (cue === sampleOf("any")) return value("any", at, end);
    if (cue.endsWith(":")) {
      const port = matchAt(PORT, text, end);
      return port
        ? { ...value("port", end, end + port.length), context: { start: at, end: end + port.length } }
        : undefined;
    }
    if (/^1\d{12}$/.test(cue)) {
      const standsAlone = !/[\d.]/.test(text.charAt(at - 1)) && !/\d/.test(text.charAt(end));
      return standsAlone && this.#isOwnTime(text, at, Number(cue)) ? value("epoch", at, end) : undefined;
    }
    const time = matchAt(TIME, text, at - 4);
    if (time) {
      // A time with no zone would be read in this machine's.
      const moment = /Z|[+-]\d\d:?\d\d$/.test(time) ? Date.parse(time) : Number.NaN;
      return this.#isOwnTime(text, at - 4, moment) ? value("time", at - 4, at - 4 + time.length) : undefined;
    }
    const uuid = matchAt(UUID, text, at - 8);
    return uuid ? value(this.#knowledge.ids.get(uuid) ?? "uuid", at - 8, at - 8 + uuid.length) : undefined;
  }

  #isOwnTime(text: string, at: number, moment: number): boolean {
    if (moment === sampleOf("epoch")) return true;
    return this.#knowledge.isOwnTime(moment) && !LOOKS_AHEAD.test(text.slice(Math.max(0, at - 40), at));
  }
}

function folderAt(text: string, start: number, end: number, { name, form, isWindows }: Spelling): TextValue {
  const before = text.slice(Math.max(0, start - 16), start);
  const isUrl = /file:\/\/\/?$/.test(before);
  const goesOn = form === "slug" ? /^[A-Za-z\d]/ : NAME_GOES_ON;
  const cameBefore =
    form !== "component" && (NAME_CAME_BEFORE.test(before) || (form === "bare" && before.endsWith("/")));
  if (cameBefore || goesOn.test(text.slice(end, end + 3))) return nearMiss(start, end);
  const kind = name === "home" ? "home" : "cwd";
  // A folder with nothing to escape is spelled alike in a URL, so the form goes by where it stands.
  if (isUrl)
    return {
      kind,
      name,
      form: "url",
      start: before.endsWith("///") ? start - 1 : start,
      end,
      context: { start: start - 7, end },
    };
  if (!isWindows || form) return { ...value(kind, start, end), name, form };
  // Spaces belong to the path only where the whole text is one.
  const rest =
    matchAt(
      start === 0 ? /(?:\\+[^\\\n"<>|:*?]+)+$|(?:\\+[^\\\s"'<>|:*?]+)*/y : /(?:\\+[^\\\s"'<>|:*?]+)*/y,
      text,
      end,
    ) ?? "";
  return { ...value(kind, start, end + rest.length), name, rest: rest.replace(/\\+/g, "/") };
}

function value(kind: Kind, start: number, end: number): TextValue {
  return { kind, start, end, context: { start, end } };
}

/** Part of a longer name. It takes the characters on both sides to see that. */
function nearMiss(start: number, end: number): TextValue {
  return { start, end, context: { start: start - 1, end: end + 2 } };
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return (at >= 0 && pattern.exec(text)?.[0]) || undefined;
}
