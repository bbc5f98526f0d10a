import type { Modifiers, Step } from "../../recording/format.ts";
import type { Json } from "../../wire/json.ts";
import type { Message, MessageKind } from "../../wire/message.ts";
import type { ChunkRun } from "./chunk-run.ts";

/** A request of the script, shared by its step and by those that name it. */
export interface Call {
  /** Its id on the wire, once it has crossed. */
  liveId?: Json;
  /** Its session, or the one that it creates. */
  session: string | undefined;
  /** The answers that a permission request offers. */
  options: Json[];
}

/** A step, with what the player needs to know of its place in the conversation. */
export interface PlannedStep {
  /** Its position among the steps. */
  index: number;
  line: number;
  /** Its length in the file. */
  size: number;
  text: string;
  /** The peer must do it. */
  awaited: boolean;
  /** The script is not consumed while this is left. */
  essential: boolean;
  step?: Step & Modifiers;
  /** In place of `step`: updates that change nothing which the player tracks, and are not kept parsed. */
  run?: ChunkRun;
  session?: string | undefined;
  message?: Message;
  kind?: MessageKind;
  /** Its own method, or for a response that of its request. */
  method?: string | undefined;
  updateKind?: string | undefined;
  call?: Call | undefined;
  /** The request that its `requestId` names. */
  refers?: Call | undefined;
  /** Awaited steps with the same beat have no answer of ours between them. */
  beat?: number;
  /** A live agent's notification, which is welcome but never required. */
  soft?: boolean;
  /** The messages that a raw step completes. */
  carries?: Message[];
  done: boolean;
  next: PlannedStep | undefined;
}

/** The session that a step belongs to. Steps of different sessions do not wait for each other. */
export function laneOf(planned: PlannedStep): string | undefined {
  return planned.call?.session ?? planned.session;
}

export function isRestart(planned: PlannedStep | undefined): boolean {
  return planned?.step !== undefined && "restart" in planned.step;
}

export function isExit(planned: PlannedStep | undefined): boolean {
  return planned?.step !== undefined && "exit" in planned.step;
}

/** Whether the steps after this one belong to another agent process. */
export function endsProcess(planned: PlannedStep): boolean {
  return isRestart(planned) || isExit(planned);
}
