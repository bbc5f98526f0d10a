import { structuredPatch } from "diff";
import type { Frame } from "../../protocol/connection.ts";
import type { ToolCall } from "../../protocol/session.ts";
import { asArray, asObject, asString, type JsonObject } from "../../wire/json.ts";
import { blockText } from "./describe.ts";
import type { Row } from "./row.ts";

// The search for the fewest edits costs their square. Past this many, the whole file counts as replaced.
const MOST_EDITS = 1000;
// Agents wrap output in a Markdown fence for hosts that render it.
const FENCED = /^(`{3,20})\w{0,20}\n(.*)\n\1\n?$/s;

/** Brings a tool call's row up to date with one of its updates. */
export function updateTool(row: Row, { title, kind, status }: ToolCall, { update = {}, updateKind }: Frame): void {
  Object.assign(row, { label: kind ?? "tool", summary: title, status, failed: status === "failed" || undefined });
  const content = [update.content ?? []].flat().map(asObject);
  const text = content.flatMap((item) => (item.type === "content" ? blockText(item.content) : [])).join("\n");
  const edits = content.filter(({ type }) => type === "diff").map(editOf);
  const appends = updateKind === "tool_call_content_chunk";
  if (edits.length > 0) row.edits = appends ? [...(row.edits ?? []), ...edits] : edits;
  const output = text.replace(FENCED, "$2") || asString(update.rawOutput);
  if (output) row.text = appends ? (row.text ?? "") + output : output;
}

/** v1 gives a file's old and new text. v2 gives a list of changes, and perhaps a patch. */
function editOf({ path, oldText, newText, changes, patch }: JsonObject): { path: string; patch: string } {
  if (changes === undefined) {
    return { path: asString(path) ?? "", patch: patchOf(asString(oldText) ?? "", asString(newText) ?? "") };
  }
  const paths = asArray(changes).flatMap((change) => asString(asObject(change).path) ?? []);
  return { path: paths.join(", "), patch: asString(asObject(patch).text)?.trimEnd() ?? "" };
}

function patchOf(before: string, after: string): string {
  const hunks = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MOST_EDITS })?.hunks;
  if (!hunks) return [...signed("-", before), ...signed("+", after)].join("\n");
  const lines = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]);
  return lines.filter((line) => !line.startsWith("\\")).join("\n");
}

function signed(sign: string, text: string): string[] {
  return text ? text.split("\n").map((line) => sign + line) : [];
}
