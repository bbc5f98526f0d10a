import type { Form } from "../placeholders.ts";

/** How much text before a folder decides whether a path starts there. */
export const LEAD = 24;

const BEFORE_PATH = new RegExp(
  `(?:${[
    String.raw`^|[\s\p{Cc}"'\x60(\[{<>=:,;|]`,
    // Punctuation and symbols beyond ASCII: quotes, arrows, the lines of a tree.
    String.raw`[^\p{ASCII}\p{L}\p{N}\p{M}]`,
    // An escaped newline, a colour code, a URL with no host, a shebang, an option such as `-I`.
    String.raw`\\[nrt]|\[[\d;]*[mK]|://|#!|(?:^|\s)-[A-Za-z]`,
    // A diff's headers, and its added and removed lines.
    String.raw`(?:---|--git) a|\S b|(?:^|\n)[+-]`,
  ].join("|")})$`,
  "u",
);
const QUOTED_VARIABLE = /\$\{?\w+\}?["']$/;
const OPENS_BOLD = /(?:^|[\s(])\*\*$/;
const CLOSES_BOLD = /^(?:[^\s*]*[^\s*/])?\*\*/;
const ENCODED = /(?:%[\dA-F]{2})+$/i;

/** Whether a path starts with the folder that stands between `before` and `after`, spelled in `form`. */
export function startsPath(before: string, after: string, form: Form | undefined): boolean {
  // A flattened folder is a segment of another path.
  if (form === "slug") return /[\\/]-?$/.test(before) && /^-{0,2}(?![\w-])/.test(after);
  const lead = form === "component" ? before.replace(ENCODED, unescape) : before;
  if (OPENS_BOLD.test(lead)) return CLOSES_BOLD.test(after);
  return BEFORE_PATH.test(lead) && !QUOTED_VARIABLE.test(lead);
}
