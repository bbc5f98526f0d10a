/** What stands in place of a secret. On replay it matches any text. */
export const REDACTED = "__REDACTED__";
