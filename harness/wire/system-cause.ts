import { getSystemErrorMap } from "node:util";

/** The operating system's words for a failed call, such as "no such file or directory". */
export function systemCause(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
