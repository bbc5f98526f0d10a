import type { Span } from "../wire/spans.ts";
import { type Name, namingOf } from "./names.ts";
import { LINE_NUMBER, type Reader } from "./reader.ts";
import { isSecretValue } from "./values.ts";

type Cell = Span & { text: string };

/** The cells of a row, for each way of parting them. */
const CELLS: [sign: RegExp, cell: RegExp][] = [
  [/[|│┃]/, /(?<=^|[|│┃])[^|│┃]*/g],
  [/\t/, /(?<=^|\t)[^\t]*/g],
  [/\S, ?\S/, /(?<=^|,)(?:"(?:[^"]|"")*"|[^,]*)/g],
  [/\S;\S/, /(?<=^|;)(?:"(?:[^"]|"")*"|[^;]*)/g],
  [/\S {2,}\S|^ \w+ *$/, /\S+(?: \S+)*/g],
];
const ENDS_CELL = /["`*]{0,2}(?:[ \t]*(?:[|│┃\t\r\n]|$)|[,;] ?\S| {2})/y;
const HEADING = /^(?:[A-Za-z_#][\w ./()#-]{0,40})?$/;
const RULE = /^[\s|+:=─━┼├┤╞╪╡═╇┡┩-]*[=─━═-]{2}[\s|+:=─━┼├┤╞╪╡═╇┡┩-]*$/;
const LONGEST_HEADER = 1000;

/** Reads the columns under the secrets' names, if `name` stands in the header of a table. */
export function readColumn(reader: Reader, name: Name): boolean {
  if (name.start < (reader.reached.get(readColumn) ?? 0) || reader.skip(ENDS_CELL, name.end) < 0) return false;
  const end = reader.lineEnd(name.end);
  reader.reached.set(readColumn, end);
  if (end - name.end > LONGEST_HEADER) return false;
  const earlier = reader.text.slice(Math.max(0, name.start - LONGEST_HEADER), name.start);
  // A table in a string starts after the quote.
  const opening = /[:=(] ?["'`](?=[^"'`]*$)/.exec(name.before);
  const start =
    name.start -
    (opening ? name.before.length - opening.index - opening[0].length : earlier.length - earlier.lastIndexOf("\n") - 1);
  const line = reader.text.slice(start, end);
  const gutter = LINE_NUMBER.exec(line)?.[0].length ?? 0;
  const pattern = CELLS.find(([sign]) => sign.test(line.slice(gutter)))?.[1];
  if (!pattern) return false;
  const header = cellsOf(line.slice(gutter), 0, pattern);
  // With spaces after its commas it may be a list in code.
  const isLoose = /, /.test(line);
  const filled = header.filter(({ text }) => text);
  if (!header.every(({ text }) => HEADING.test(text))) return false;
  // A row of a name and its value is no header.
  if (
    filled.length === 2 &&
    filled[0]?.text.endsWith(name.text) &&
    !/^(?:[A-Z]?[a-z _]+|[A-Z _]+)$/.test(filled[1]?.text ?? "")
  )
    return false;
  const count = reader.secrets.length;
  let isRuled = false;
  let reached = end;
  for (const row of reader.linesAfter(end)) {
    const skipped = gutter > 0 ? (LINE_NUMBER.exec(row.text)?.[0].length ?? 0) : 0;
    const text = row.text.slice(skipped);
    if (RULE.test(text)) isRuled = true;
    else {
      const cells = cellsOf(text, row.start + skipped, pattern);
      if (!isRuled && / [|│┃] /.test(line)) break;
      const isBegun = reader.unfinished && row.end === reader.text.length && cells.length < header.length;
      if ((cells.length !== header.length && !isBegun) || (filled.length === 1 && (!isRuled || !text.startsWith(" "))))
        break;
      if (
        !isRuled &&
        header.length === 2 &&
        namingOf(header[0]?.text ?? "") !== "none" &&
        reached === end &&
        /^[A-Za-z_]+$/.test(cells[0]?.text ?? "")
      )
        return false;
      for (const [index, cell] of cells.entries()) {
        const heading = header[index]?.text ?? "";
        const naming = namingOf(heading);
        if (
          isSecretValue(cell.text, heading, naming, isLoose ? "code" : naming === "password" ? "line" : "beside") &&
          !/\s/.test(cell.text)
        ) {
          reader.take("secret in a table", cell, start, row.end);
        }
      }
    }
    reached = row.end;
  }
  reader.reached.set(readColumn, reached);
  return reader.secrets.length > count && isRuled;
}

const COLUMNS_END = /[\w\s,"`[\]]{0,600}\)\s{0,40}VALUES\s{0,40}(?=\()/iy;
const SQL_VALUE =
  /\s*(?:\w+\((?=')[^)]{0,300}\)|N?'(?:[^']|''){0,4096}'|"[^"]{0,4096}"|[^,()']{1,100}(?:\(\))?)\s*[,)]/y;

/** Reads the rows of an SQL `INSERT`, if `name` is one of its columns. */
export function readInsert(reader: Reader, name: Name): boolean {
  if (reader.skip(/["`\]]?\s?[,)]/y, name.end) < 0) return false;
  let at = reader.skip(COLUMNS_END, name.end);
  if (at < 0 || name.start < (reader.reached.get(name.text) ?? 0)) return false;
  const earlier = reader.text.slice(Math.max(0, name.start - 600), name.start);
  const columns = earlier.slice(earlier.lastIndexOf("(") + 1);
  const column = columns.split(",").length - 1;
  for (let index = 0; at >= 0; index++) {
    if (index === 0) at++;
    const end = reader.skip(SQL_VALUE, at);
    if (end < 0) break;
    const value = index === column && reader.quoted(at + reader.text.slice(at, end).search(/['"]|$/));
    if (value && isSecretValue(value.text, "", name.naming, "quoted")) {
      reader.take("secret in a table", value, name.start - columns.length - 1, end);
    }
    reader.reached.set(name.text, end);
    at = end;
    if (reader.text[end - 1] === ")") [at, index] = [reader.skip(/\s*,\s*(?=\()/y, end), -1];
  }
  return true;
}

function cellsOf(row: string, offset: number, pattern: RegExp): Cell[] {
  return Array.from(row.matchAll(pattern), ({ 0: cell, index }) => {
    const trimmed = cell.trim();
    const text = /^(["`]|\*\*)(.*)\1$/.exec(trimmed)?.[2] ?? trimmed;
    const start = offset + index + cell.indexOf(trimmed) + (trimmed.length - text.length) / 2;
    return { start, end: start + text.length, text };
  });
}
