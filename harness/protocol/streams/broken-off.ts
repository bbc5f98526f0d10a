import { type Connection, type Frame, stopReasonOf } from "../connection.ts";

const NONE: readonly string[] = [];

/** The sessions whose text `frame` cuts short; with no frame, those that the end of the agent's process does. */
export function brokenOff(connection: Connection, frame?: Frame): readonly string[] {
  if (!frame) return [...connection.sessions.values()].filter(({ turns }) => turns.length > 0).map(({ id }) => id);
  return frame.session && frame.ends.length > 0 && stopReasonOf(frame) !== "end_turn" ? [frame.session.id] : NONE;
}
