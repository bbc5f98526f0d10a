import type { Frame } from "../../protocol/connection.ts";
import { asObject, type Json } from "../../wire/json.ts";
import { Slot } from "./slot.ts";

const FINISHED = new Set<Json | undefined>(["completed", "failed"]);
const QUESTIONS = new Set<string | undefined>(["session/request_permission", "elicitation/create"]);

/**
 * Places for one turn's tool updates, from an agent that hears of a tool over two channels. The call's whole input
 * goes before the question about it, and its last `_meta` before its end.
 */
export class LateToolUpdates {
  readonly #beforeQuestion = new Map<Json | undefined, Slot>();
  readonly #beforeEnd = new Map<Json | undefined, Slot>();
  /** In v2 the agent first says that it needs an answer, and only then about which call. */
  #announced: Slot | undefined;

  /** The slot that stands before `frame`, if late updates belong there. */
  anchorOf({ kind, method, body, update, updateKind }: Frame): Slot | undefined {
    if (updateKind === "state_update" && update?.state === "requires_action") {
      this.#announced = new Slot();
      return this.#announced;
    }
    if (kind === "request" && QUESTIONS.has(method)) {
      const slot = this.#announced ?? new Slot();
      const subject = asObject(body.subject ?? body);
      this.#announced = undefined;
      this.#beforeQuestion.set(asObject(subject.toolCall ?? subject).toolCallId, slot);
      return slot;
    }
    if (updateKind !== "tool_call_update" || !FINISHED.has(update?.status)) return undefined;
    this.#beforeQuestion.delete(update?.toolCallId);
    return this.#beforeEnd.set(update?.toolCallId, new Slot()).get(update?.toolCallId);
  }

  /** The slot for an update that came late. */
  slotFor({ update = {}, updateKind }: Frame): Slot | undefined {
    // The terminal of a command has the call's id.
    if (updateKind === "terminal_update" && update.command) return this.#beforeQuestion.get(update.terminalId);
    if (updateKind !== "tool_call_update" || update.status !== undefined) return undefined;
    if (update.rawInput) return this.#beforeQuestion.get(update.toolCallId);
    return update._meta && Object.keys(update).length === 3 ? this.#beforeEnd.get(update.toolCallId) : undefined;
  }
}
