import { Connection } from "../protocol/connection.ts";
import { isObject } from "../wire/json.ts";
import type { Side } from "../wire/message.ts";
import { Classifier, type ClassifyOptions } from "./classifier.ts";
import type { TurnResult } from "./result.ts";

/** Follows one live connection, and tells how its turns end. */
export interface TurnWatcher {
  /**
   * Takes each JSON-RPC message that either side sends, in order, and returns the results of the turns that it ends.
   * A failure to get a session gives a result with no `turn`. It never throws.
   */
  observe(from: Side, message: unknown): readonly TurnResult[];
  /** The agent's process ended. Its open turns break, and the next message may be a new process's. */
  exited(message?: string): TurnResult[];
  /** The agent has been silent for too long. Call this before cancelling, or the turns count as `cancelled`. */
  stalled(message?: string): TurnResult[];
}

export function createWatcher(options: ClassifyOptions): TurnWatcher {
  const connection = new Connection();
  const classifier = new Classifier(options);
  let position = 0;
  return {
    observe: (from, message) =>
      isObject(message) ? classifier.take(connection.observe(from, message, ++position)) : [],
    exited(message = "The agent exited."): TurnResult[] {
      connection.restart();
      return classifier.interrupt("crash", message, position);
    },
    stalled: (message = "The agent stayed silent.") => classifier.interrupt("stalled", message, position),
  };
}
