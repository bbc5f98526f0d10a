export type Status = "pass" | "fail" | "warn" | "skip";

/** How one check ended, whether it was of a file or of a live program. */
export interface Result {
  id: string;
  status: Status;
  /** Why it did not pass, and what to do. */
  message?: string | undefined;
  /** The line at fault, in the file that was checked. */
  line?: number | undefined;
  /** A diff, or what a live program said. */
  details?: string | undefined;
  ms?: number | undefined;
}

/** A result's message, after its place in `file` if it has one. */
export function placedMessage(file: string, { line, message }: Result): string | undefined {
  return line ? `${file}:${line}: ${message}` : message;
}
