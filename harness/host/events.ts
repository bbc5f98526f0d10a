import type { Cause, TurnResult } from "../classify/result.ts";
import type { SessionEvent, SessionStart } from "../protocol/events.ts";

/** What the environments of the agent and its descendants showed. `keys` holds names, never values. */
export interface SelfCheck {
  /** False where the system does not let us read them. */
  checked: boolean;
  processes: number;
  keys: string[];
}

/** Something that a prompt did, or may have done: a tool call, or a write or a command that the host served. */
export interface Deed {
  title: string;
  /** A tool call's own kind. A write is an `edit`, and a command an `execute`. */
  kind?: string | undefined;
  /** The last status that was reported. */
  status: string;
  paths: string[];
}

/** How a prompt ended, after any self-heal. */
export interface OutcomeEvent extends TurnResult {
  type: "outcome";
  /** The agent's own id for the session, if one was opened. */
  nativeSessionId?: string | undefined;
  /** The cause of every break on the way, healed or not. */
  breaks: Cause[];
  /** What the prompt did or may have done, in order. It is left out if there is nothing. */
  done?: Deed[] | undefined;
}

/** What a host reports. */
export type HostEvent =
  | Exclude<SessionEvent, SessionStart>
  | (SessionStart & { selfCheck?: SelfCheck; taskId?: string; sessionId?: string })
  /** The agent asked the host to write a file. Unless that was `done`, `reason` says why not. */
  | { type: "write"; path: string; status: "done" | "refused" | "failed"; bytes: number; reason?: string | undefined }
  /** A break. With `retryInMs`, the host will try again after that long. */
  | { type: "error"; class: Cause; message: string; resetAt?: string | undefined; retryInMs?: number | undefined }
  /** The agent's processes have been ended, and a new one starts. */
  | { type: "replacement"; attempt: number; cause: Cause; nativeSessionId?: string | undefined }
  | OutcomeEvent;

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
  | {
      type: "spillover";
      attempt: number;
      cause: Cause;
      resetAt?: string | undefined;
      /** The next account is told to go on from where the earlier ones stopped. */
      continues: boolean;
      /** What they did or may have done. */
      done: Deed[];
      /** One of them ran on `legacy`, so more may have been done. */
      unseen: boolean;
    };
