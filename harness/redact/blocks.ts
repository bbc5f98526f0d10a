import type { Span } from "../wire/spans.ts";
import type { Name } from "./names.ts";
import { GUTTER, type Reader } from "./reader.ts";
import { isPlaceholder, isSecretValue } from "./values.ts";

const INDENT = new RegExp(`^${GUTTER}[ \\t]*`);
const BLOCK_START = /(?:[|>][+-]?\d?|<<[-~]?["']?[A-Z]+["']?)[ \t]*(?=\r?\n)/y;
const indentOf = (line: string): number => INDENT.exec(line)?.[0].length ?? 0;

/** The lines after `at` that are indented more than `indent`, each without its indentation. */
function* indented(reader: Reader, at: number, indent: number): Generator<Span & { text: string }> {
  for (const { start, end, text } of reader.linesAfter(at)) {
    const own = indentOf(text);
    if (own === text.length) continue;
    if (own <= indent) return;
    yield { start: start + own, end, text: text.slice(own) };
  }
}

/** Reads a value that stands on the lines below its name: a block scalar or a here-document. */
export function readBlock(reader: Reader, name: Name, at: number): boolean {
  if (reader.skip(BLOCK_START, at) < 0) return false;
  if (at < (reader.reached.get(readBlock) ?? 0)) return true;
  const isDocument = reader.text[at] === "<";
  const lines = [];
  for (const line of indented(reader, at, isDocument ? -1 : indentOf(reader.before(at).replace("- ", "  ")))) {
    if (isDocument && (/^[A-Z]{1,7};?$/.test(line.text) || lines.length > 100)) break;
    lines.push(line);
  }
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return true;
  reader.reached.set(readBlock, last.end);
  if (
    isSecretValue(first.text, name.text, name.naming, "quoted") &&
    !/^[\w-]+(?:: |=[^=])/.test(first.text.replace(/^.{0,80}=$/, ""))
  ) {
    reader.take("named secret", { start: first.start, end: last.end }, name.start - name.before.length);
  }
  return true;
}

const ITEM = /\[\s{0,80}(?=["'])|,\s{0,80}(?=["'])|[ \t]*\r?\n[ \t]{0,80}- /y;
const NEXT_LINE = /\r?\n\s{0,80}(?=[^\s:]{6,4096}[ \t]*(?:\r?\n|$))/y;

/** Reads a list under a name, or a word alone on the next line. Lists hold names too, so an item must stand out. */
export function readList(reader: Reader, name: Name, at: number): boolean {
  const isList = reader.skip(ITEM, at) >= 0 && reader.text[at] !== ",";
  let start = reader.skip(isList ? ITEM : NEXT_LINE, at);
  if (start < 0 || (!isList && (/["']/.test(reader.text.charAt(start)) || !/: *$/.test(reader.before(at)))))
    return false;
  if (at < (reader.reached.get(readList) ?? 0)) return true;
  while (start >= 0) {
    const item = reader.value(start, start);
    if (
      isSecretValue(item.text, name.text, name.naming, item.isQuoted || /^[\w.]+$/.test(item.text) ? "code" : "prose")
    ) {
      reader.take("named secret", item, name.start - name.before.length, item.after);
    }
    reader.reached.set(readList, item.after);
    start = isList ? reader.skip(ITEM, item.after) : -1;
  }
  return true;
}

const SECRET_KIND = /(?<=\bkind"?: ?["']?)Secret\b/y;
const DATA = /(?<![\w])(?:stringData|data)"?: ?(\{)?/g;
const NEARBY = 16_384;

/** Reads the data of a Kubernetes Secret whose `kind` is at `trigger`. Every value there is one, whatever its name. */
export function readSecretData(reader: Reader, trigger: number): void {
  const { text } = reader;
  const at = reader.skip(SECRET_KIND, trigger);
  if (at < 0) return;
  const floor = Math.max(reader.reached.get(readSecretData) ?? 0, at - NEARBY);
  const earlier = text.slice(floor, at);
  const start = floor + Math.max(0, earlier.lastIndexOf("\n---"), earlier.lastIndexOf("apiVersion"));
  const later = text.slice(at, at + NEARBY);
  const length = later.search(/\n---|apiVersion|\bkind"?:/);
  const end = at + (length < 0 ? later.length : length);
  const kindStart = at - reader.before(at).length;
  reader.reached.set(readSecretData, end);
  const take = (value: Span, heading: number): void => {
    if (value.end > value.start && !isPlaceholder(text.slice(value.start, value.end).replace(/^\{\{.*/, "{{"))) {
      reader.take("value of a Kubernetes Secret", value, Math.min(kindStart, heading), Math.max(at + 1, value.end + 1));
    }
  };
  for (const found of text.slice(start, end).matchAll(DATA)) {
    const heading = start + found.index - reader.before(start + found.index).length;
    let next = start + found.index + found[0].length;
    if (found[1]) {
      const field = /[\s,]*"?[\w.-]+"?: ?/y;
      for (next = reader.skip(field, next); next >= 0; next = reader.skip(field, next)) {
        const value = reader.quoted(next);
        if (!value) break;
        take(value, heading);
        next = value.after;
      }
    } else if (reader.lineEnd(next) === next) {
      let keyIndent: number | undefined;
      for (const line of indented(reader, next, indentOf(reader.before(next).replace("- ", "  ")))) {
        const indent = reader.before(line.start).length;
        keyIndent ??= indent;
        const key = indent > keyIndent ? "" : /^["']?[\w.-]+["']?:\s*/.exec(line.text)?.[0];
        if (key !== undefined)
          take(reader.quoted(line.start + key.length) ?? { start: line.start + key.length, end: line.end }, heading);
      }
    }
  }
}
