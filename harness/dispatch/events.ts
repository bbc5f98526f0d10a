import type { Cause } from "../classify/result.ts";
import type { HostEvent } from "../host/events.ts";
import type { EarlierWork } from "./hand-over.ts";

/** What `dispatch` reports: the events of each attempt, and one outcome for the whole task. */
export type DispatchEvent =
  | HostEvent
  /** An account's attempt starts, on the runtime that it keeps to its end. `launch` is the path of its launch.json. */
  | {
      type: "attempt";
      taskId: string;
      attempt: number;
      provider: string;
      authKind: string;
      runtime: "acp" | "legacy";
      reason: string;
      launch?: string | undefined;
      /** On `legacy`: what the task or the caller gave, and the plain command does not get. */
      without?: string[] | undefined;
    }
  /** A line that a plain command printed. */
  | { type: "output"; stream: "stdout" | "stderr"; text: string }
  /** The account cannot go on, so the next one takes the task. */
  | ({
      type: "spillover";
      attempt: number;
      cause: Cause;
      resetAt?: string | undefined;
      /** The next account is told to go on from where the earlier ones stopped. */
      continues: boolean;
    } & EarlierWork);
