// The closing words of a text, taken apart. signs.ts says what they show.
import type { AcpDialect, FailureNotice } from "./dialect.ts";
import type { RuleMatch } from "./error.ts";
import { labelOf, MARK, STATUS, withoutLabels } from "./labels.ts";
import { FAILURE } from "./voice.ts";
import { wordingTest } from "./wording.ts";
import { sentencesOf, wordingOf } from "./words.ts";

/** The closing words of a text, with what is known of them. */
export interface Closing {
  before: string;
  text: string;
  /** What they say, if they are read as an error. */
  finding: RuleMatch | undefined;
  /** The dialect's rule that they open with, and where its match ends. */
  known: { rule: FailureNotice; end: number } | undefined;
}

export interface Parts extends Closing {
  dialect: AcpDialect;
  /** The first label, in lower case, or nothing. */
  label: string;
  /** What follows the labels and the status, without names and JSON. */
  prose: string;
  /** The first sentence of `prose`. */
  first: string;
  /** Its last sentence, if it has more than one. */
  last: string;
  /** How many words the dialect's own opening has. */
  knownWords: number;
  /** An adapter passes on the labels of the layers below it, and a model writes one at most. */
  hasSecondLabel: boolean;
  hasStatus: boolean;
  /** It holds an API's JSON, or an error page. */
  hasBody: boolean;
  /** A label, a status or a body sets the words off as a message. */
  isFramed: boolean;
  /** Its own words name a cause. With no frame, its first sentence must, and must say that something is wrong. */
  isWorded: boolean;
}

/** The start of an API's JSON, or of an error page. */
export const BODY: RegExp = /\{\s*\\?["']\w+\\?["']: ?|<(?:html|!doctype)/i;

export function partsOf(closing: Closing, dialect: AcpDialect): Parts {
  const { text, known } = closing;
  const { wording = [] } = dialect;
  const forms = withoutLabels(text.replace(MARK, ""));
  const label = labelOf(text)?.toLowerCase() ?? "";
  const { prose, kinds } = wordingOf(withoutBody(forms.at(-1) ?? ""));
  const [first = "", ...later] = sentencesOf(prose);
  const hasStatus = forms.some((form) => STATUS.test(form));
  const hasBody = BODY.test(forms.length > 1 ? text : text.slice(0, 40));
  const isFramed = label !== "" || hasStatus || hasBody;
  const meets = wordingTest({ prose: isFramed ? prose : first, kinds });
  return {
    ...closing,
    dialect,
    label,
    prose,
    first,
    last: later.at(-1) ?? "",
    knownWords: known ? text.slice(0, known.end).trim().split(/\s+/).length : 0,
    hasSecondLabel: forms.slice(1).some((form) => labelOf(form)),
    hasStatus,
    hasBody,
    isFramed,
    isWorded:
      (isFramed || FAILURE.test(first)) &&
      wording.some((rule) => !rule.lastResort && rule.cause !== "unknown" && meets(rule)),
  };
}

/** An API's JSON may hold any words, so they show nobody's voice. */
export function withoutBody(text: string): string {
  const start = text.search(BODY);
  const end = text.lastIndexOf(text[start] === "<" ? ">" : "}");
  return start < 0 ? text : text.slice(0, start) + text.slice(Math.max(start, end) + 1);
}
