import type { Sender, Sizes } from "./sizes.ts";

export type Status = "pass" | "fail" | "warn" | "skip";

/** One thing that is asked of a file. */
export interface Check {
  id: "parses" | "secrets" | "canonical" | "pin" | "golden" | "paired" | "host" | "agent" | "budget";
  status: Status;
  /** Why it did not pass, and what to do. */
  message?: string | undefined;
  line?: number | undefined;
  /** A diff, or what a live program said. */
  details?: string | undefined;
}

/** A check with the write that would bring its file up to date. Only `--update` carries that out. */
export interface Mendable extends Check {
  mend?: (() => { file: string; text: string }) | undefined;
  /** What the check says once that is done. By default it passes. */
  mended?: Pick<Check, "status" | "message"> | undefined;
}

/** All that `verify` learned of one recording. */
export interface FileResult {
  file: string;
  status: Exclude<Status, "skip">;
  checks: Check[];
  /** The files that `--update` wrote. */
  updated: string[];
  /** Stands for the content of its golden, so that a baseline can tell when that has changed. */
  golden?: string | undefined;
  sizes: Partial<Record<Sender, Sizes>>;
}
