// What a recorder leaves in a file when it is stopped at its work. Each starts a line, as no JSON can.

/** The recorder was killed in the middle of a write. The file ends before this line. */
export const UNFINISHED = "\u0004";

/** The recorder was killed while it replaced the lines from here on. Their copy follows the line `COPY`. */
export const MOVED = "\u0005";
export const COPY = "\u0006";

/** The last line of a file that could not be written whole. */
export const CUT_SHORT = `${UNFINISHED}cut short`;
