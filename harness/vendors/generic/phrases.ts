// Parts that the rows' patterns are built from. Repetition is always bounded, which keeps every pattern linear.

export function anyOf(...patterns: string[]): string {
  return `(?:${patterns.join("|")})`;
}

/** Ends a notice's opening words, so that a sentence which merely starts with them does not match. */
export const STOP: string = String.raw`(?:$|[.!:|\n]| [·∙•(–—-])`;

/** The words that say which of a plan's limits is meant. */
export const PLAN: string = String.raw`(?:usage|session|hourly|daily|weekly|monthly|\d{1,2}[- ](?:hour|day))`;
