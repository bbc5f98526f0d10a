import { ANY_VALUE } from "../protocol/any-value.ts";
import { InputError, type Place } from "../wire/input-error.ts";
import { endOfMatch } from "../wire/spans.ts";

/** A parsed `{{name}}` or `{{name|form}}`, such as `{{session.1}}` or `{{cwd|url}}`. */
export interface Placeholder {
  /** The kind with its number, if it has one. The same name is the same value throughout a file. */
  name: string;
  kind: PlaceholderKind;
  index: number;
  form: Form | undefined;
}

/** What a placeholder is filled with. */
export type Filling = string | number | boolean;

interface KindFacts {
  /** What is replayed when the live peer has not supplied a value. */
  sample(index: number): Filling;
  /** Each occurrence stands alone, and matches any value. */
  free?: true;
}

// Sample ids are UUIDs, so that the normaliser finds them again inside any text.
const uuid = (tag: string): KindFacts => ({
  sample: (index) => `${tag}-0000-4000-8000-${String(index).padStart(12, "0")}`,
});

const KINDS = {
  session: uuid("5e551040"),
  message: uuid("3e55a6e0"),
  tool: uuid("7001ca11"),
  terminal: uuid("7e631a10"),
  uuid: uuid("1d000000"),
  cwd: { sample: (index) => (index > 1 ? `/replay/workspace-${index}` : "/replay/workspace") },
  home: { sample: () => "/replay/home" },
  install: { sample: () => "/replay/install", free: true },
  pid: { sample: (index) => 4_100_000 + index },
  port: { sample: (index) => 49_151 + index },
  time: { sample: () => "2026-01-01T00:00:00.000Z", free: true },
  epoch: { sample: () => 1_767_225_600_000, free: true },
  unixtime: { sample: () => 1_767_225_600, free: true },
  duration: { sample: () => 1, free: true },
  version: { sample: () => "0.0.0", free: true },
  number: { sample: () => 4321, free: true },
  boolean: { sample: () => false, free: true },
  any: { sample: () => ANY_VALUE, free: true },
} satisfies Record<string, KindFacts>;

export type PlaceholderKind = keyof typeof KINDS;

/** The spellings that a value takes inside other text. */
export const FORMS = {
  /** The value as it is: a number that stays a string, or a Windows folder's backslashes after `file://`. */
  text: (value: string): string => value,
  /** A folder after `file://`. */
  url: (value: string): string => encodeURI(urlPathOf(value)).replace(/[?#]/g, encodeURIComponent),
  /** A folder after `file://`, with its spaces and letters as they are. */
  unescaped: urlPathOf,
  /** A Windows folder as `C:/x`. */
  slashes: (value: string): string => value.replaceAll("\\", "/"),
  /** A Windows folder with backslashes, although the host wrote slashes. */
  backslashes: (value: string): string => withSeparator(value, "\\"),
  /** A Windows folder with doubled backslashes, as inside JSON or source code. */
  doubled: (value: string): string => withSeparator(value, "\\\\"),
  component: (value: string): string => encodeURIComponent(value),
  /** A folder without its leading slash. */
  bare: (value: string): string => value.replace(/^\//, ""),
  /** A folder's last segment. */
  name: (value: string): string => value.split(/[\\/]/).findLast(Boolean) ?? "",
  /** A folder flattened into one file name. */
  slug: (value: string): string => value.replace(/[^A-Za-z0-9]/g, "-"),
};

function urlPathOf(folder: string): string {
  return folder.replaceAll("\\", "/").replace(/^(?=\w:)/, "/");
}

function withSeparator(folder: string, separator: string): string {
  return folder.startsWith("/") ? folder : folder.replace(/[\\/]/g, separator);
}

export type Form = keyof typeof FORMS;

/** Supplies a placeholder's value, before its form is applied. */
export type PlaceholderValues = (placeholder: Placeholder) => Filling;

// A leading `!` marks a user's own braces: `{{!name}}` is the text `{{name}}`.
const BODY = String.raw`\{\{(!*[A-Za-z][\w.|-]{0,80})\}\}`;
const IN_TEXT = new RegExp(BODY, "g");
const HERE = new RegExp(BODY, "y");
const PARTS = /^([a-z]+)(?:\.([1-9]\d*))?(?:\|([a-z]+))?$/;

/** The fixed value that stands in for a placeholder which nothing has bound. */
export const sampleValue: PlaceholderValues = ({ kind, index }) => KINDS[kind].sample(index);

/** The forms that leave a sample folder as it is. */
export const SILENT_FORMS: readonly Form[] = ["unescaped", "slashes", "backslashes", "doubled", "text"];

export function isFolder(kind: PlaceholderKind): boolean {
  return kind === "cwd" || kind === "home" || kind === "install";
}

/** Another path to a sample folder, by which the normaliser finds a silent form again: `/replay/./home`. */
export function sampleInForm(folder: string, form: Form | undefined): string {
  return folder.replace(/^\/replay/, `$&${"/.".repeat(form ? SILENT_FORMS.indexOf(form) + 1 : 0)}`);
}

/** Samples from which every placeholder can be had back. */
export const reversibleValue: PlaceholderValues = (placeholder) => {
  const sample = sampleValue(placeholder);
  return placeholder.form && isFolder(placeholder.kind) ? sampleInForm(String(sample), placeholder.form) : sample;
};

/** The sample of a kind's first placeholder. */
export function sampleOf(kind: PlaceholderKind): Filling {
  return KINDS[kind].sample(1);
}

/** The id placeholder that has `value` as its sample. */
export function sampleNamed(value: string): Placeholder | undefined {
  const index = Number(value.slice(-12));
  const kind = (Object.keys(KINDS) as PlaceholderKind[]).find((candidate) => KINDS[candidate].sample(index) === value);
  return kind && index > 0 ? { name: `${kind}.${index}`, kind, index, form: undefined } : undefined;
}

export function isFree(kind: PlaceholderKind): boolean {
  return "free" in KINDS[kind];
}

/** Protects a user's own `{{…}}` from being read as a placeholder. */
export function escapeText(text: string): string {
  return text.includes("{{") ? text.replace(IN_TEXT, "{{!$1}}") : text;
}

/** Cuts a string into literal text, already unescaped, and placeholders. */
export function splitText(text: string, place?: Place): (string | Placeholder)[] {
  return text
    .split(IN_TEXT)
    .map((piece, position) => (position % 2 === 0 ? piece : readBody(piece, place)))
    .filter((piece) => piece !== "");
}

/** Fills the placeholders of one string. */
export function fillText(text: string, values: PlaceholderValues, place?: Place): string {
  return splitText(text, place)
    .map((piece) => (typeof piece === "string" ? piece : spell(piece, values)))
    .join("");
}

/** Fills the placeholders of a line of JSON without parsing it. A number or boolean that fills a string loses the quotes. */
export function fillJson(
  json: string,
  values: PlaceholderValues,
  place?: Place,
  encode?: (text: string) => string,
): string {
  let result = "";
  let copied = 0;
  for (let start = json.indexOf("{{"); start >= 0; start = json.indexOf("{{", Math.max(start + 1, copied))) {
    const end = endOfMatch(HERE, json, start);
    if (end < 0) continue;
    const piece = readBody(json.slice(start + 2, end - 2), place);
    const value = typeof piece === "string" ? piece : spell(piece, values);
    const quote = typeof value !== "string" && fillsValue(json, start, end) ? 1 : 0;
    result += json.slice(copied, start - quote) + (typeof value === "string" ? inQuotes(value, encode) : value);
    copied = end + quote;
  }
  return result + json.slice(copied);
}

/** How far `fillJson` looks: `before` a placeholder's first brace, and `after` the first letter of its name. */
export const FILLING_REACH = { before: 16, after: 128 } as const;

/** Whether a stretch of JSON is all of a string, and that string is not a key. */
function fillsValue(json: string, start: number, end: number): boolean {
  return (
    /[:,[]\s*"$/.test(json.slice(Math.max(0, start - FILLING_REACH.before), start)) &&
    /^"\s*[,\]}]/.test(json.slice(end, end + 16))
  );
}

/** `encode` is for JSON that is not held as text. It must leave ASCII as it is. */
function inQuotes(text: string, encode = (same: string): string => same): string {
  return /[^ !#-[\]-~]/.test(text) ? encode(JSON.stringify(text).slice(1, -1)) : text;
}

function spell(placeholder: Placeholder, values: PlaceholderValues): Filling {
  const value = values(placeholder);
  return placeholder.form ? FORMS[placeholder.form](String(value)) : value;
}

/** Nearly every line names the same session, so the last placeholder is kept. */
let lastRead: { body: string; placeholder: Placeholder } | undefined;

function readBody(body: string, place: Place | undefined): string | Placeholder {
  if (lastRead?.body === body) return lastRead.placeholder;
  if (body.startsWith("!")) return `{{${body.slice(1)}}}`;
  const [, kind = "", index, form] = PARTS.exec(body) ?? [];
  if (!Object.hasOwn(KINDS, kind) || (form !== undefined && !Object.hasOwn(FORMS, form))) {
    const known = Object.keys(KINDS).join(", ");
    throw new InputError(
      `unknown placeholder {{${body}}}. Use one of ${known}, or {{!${body}}} for plain text.`,
      place,
    );
  }
  const name = index ? `${kind}.${index}` : kind;
  lastRead = {
    body,
    placeholder: { name, kind: kind as PlaceholderKind, index: Number(index ?? 1), form: form as Form | undefined },
  };
  return lastRead.placeholder;
}
