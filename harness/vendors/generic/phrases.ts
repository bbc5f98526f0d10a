// Parts that the rows' patterns are built from. Repetition is always bounded, which keeps every pattern linear.

export function anyOf(...patterns: (RegExp | string)[]): string {
  return `(?:${patterns.map((pattern) => (typeof pattern === "string" ? pattern : pattern.source)).join("|")})`;
}

/** Ends a notice's opening words, so that a sentence which merely starts with them does not match. */
export const STOP: string = String.raw`(?:$|[.!:|\n]| [·∙•(–—-])`;

/** Like `STOP`, for words that an answer might also use: only what a service would say may follow them. */
export const THEN_ADVICE: string = anyOf(
  /[.!]?$| [·∙•(]/,
  /(?:[.!:]| [–—-]|\n)\s{0,4}(?:upgrade|try (?:again|a different model|switching)|visit|to|please|you|your (?:\w{1,10} )?(?:limit|quota|usage|access|plan|credits?|allowance)|resets?|get|add|buy|contact|ask|switch|it (?:will )?resets?)\b/,
);

/** The words that say which of a plan's limits is meant. */
export const PLAN: string = String.raw`(?:usage|session|hourly|daily|weekly|monthly|\d{1,2}[- ](?:hour|day))`;
