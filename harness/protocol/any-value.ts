/** What a script's `{{any}}` is read as. It stands for a value that is not known, so no rule objects to it. */
export const ANY_VALUE = "__ANY__";
