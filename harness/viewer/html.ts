import { createHash } from "node:crypto";
import { basename } from "node:path";
import type { AcpDialect } from "../classify/dialect.ts";
import type { Diff } from "../recording/diff.ts";
import type { Source } from "../recording/source.ts";
import type { Redactor } from "../redact/redactor.ts";
import { type Arranged, arrange } from "../report/timeline.ts";
import { diffPage, showPage } from "./build-page.ts";
import { SCRIPT, STYLE } from "./generated/viewer.ts";
import type { Page } from "./page.ts";

interface DiffSide {
  source: Source;
  dialect: AcpDialect;
}

/** A page with one conversation. */
export function showHtml(arranged: Arranged): string {
  return html(showPage(arranged));
}

/** A page with two normalised conversations side by side. */
export function diffHtml(before: DiffSide, after: DiffSide, diff: Diff, redactor: Redactor): string {
  const arranged = ({ source, dialect }: DiffSide): Arranged => arrange(source, dialect, redactor);
  return html(diffPage(arranged(before), arranged(after), diff));
}

/** One file that holds the viewer and what it shows. Its policy lets nothing else run or load. */
function html(page: Page): string {
  const policy = `default-src 'none'; base-uri 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}`;
  const title = page.panes.map(({ file }) => basename(file)).join(" → ");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</title>
<style>${STYLE}</style>
<script id="page" type="application/json">${JSON.stringify(page).replaceAll("<", "\\u003c")}</script>
<script type="module">${SCRIPT}</script>
</head>
<body></body>
</html>
`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
