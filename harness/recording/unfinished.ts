/** Starts a line where a recorder was killed in the middle of a write. The file ends before that line. */
export const UNFINISHED = "\u0004";
