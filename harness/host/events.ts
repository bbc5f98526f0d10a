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
