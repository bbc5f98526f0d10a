import type { Json } from "../../wire/json.ts";
import { isContent, memory, quote, type Rule } from "../rule.ts";
import type { Session, Turn } from "../session.ts";

const USER_MESSAGES = ["user_message", "user_message_chunk"];

export const TURN_RULES: Rule[] = [
  {
    id: "update.outside-turn",
    level: "SHOULD",
    only: 1,
    blames: "agent",
    spec: "prompt-turn#4-check-for-completion",
    requires: "Messages, tool calls and plans fall inside a turn. Disputed: v1 forbids late ones only after a cancel.",
    watch(on) {
      // One finding for each gap between turns, however many chunks fall in it.
      const told = new WeakSet<Session | Turn>();
      on.update([], ({ session, turn, updateKind }) => {
        if (turn || !session?.established || session.replaying || !isContent(updateKind)) return;
        const gap = session.lastEnded ?? session;
        if (told.has(gap)) return;
        told.add(gap);
        const { lastEnded } = session;
        return `${updateKind} comes ${lastEnded ? `after the turn of line ${lastEnded.request.line} has ended` : "before any prompt"}`;
      });
    },
  },
  {
    id: "prompt.overlap",
    level: "SHOULD",
    only: 1,
    blames: "host",
    spec: "prompt-turn#cancellation",
    requires: "The next prompt waits until the turn has ended or is cancelled. Disputed: some agents queue prompts.",
    watch: (on) =>
      on.call(["session/prompt"], ({ session }) => {
        const open = session?.turns.at(-1);
        return open && !open.cancelled && `the prompt of line ${open.request.line} has no response yet`;
      }),
  },
  {
    id: "prompt.echo",
    level: "MUST",
    only: 2,
    blames: "agent",
    spec: "prompt-turn#2-prompt-accepted",
    requires: "An accepted prompt is reported as a user message, under the `messageId` of its receipt.",
    watch(on, { report }) {
      const echoedIn = memory(() => new Set<Json | undefined>());
      const receipts = new Set<{ session: Session; turn: Turn | undefined; id: Json; line: number }>();
      on.update(USER_MESSAGES, ({ session, update }) => {
        if (session) echoedIn(session).add(update?.messageId);
      });
      on.result(["session/prompt"], ({ session, turn, body: { messageId }, line }) => {
        if (!session || typeof messageId !== "string" || echoedIn(session).has(messageId)) return;
        receipts.add({ session, turn, id: messageId, line });
      });
      on.leftIn(receipts, ({ session, turn, id, line }) => {
        // An echo with no id has a finding of its own.
        const isEchoed = echoedIn(session).has(id) || echoedIn(session).has(undefined);
        if (isEchoed || (turn && session.turns.includes(turn))) return;
        report("agent", line, `the turn has ended, and no user message has the id ${quote(id)}`);
      });
    },
  },
  {
    id: "prompt.message-id",
    level: "MUST",
    only: 2,
    blames: "agent",
    spec: "prompt-turn#message-ids",
    requires: "Two prompts get two message ids, unless they have the same idempotency key.",
    watch(on) {
      const keysIn = memory(() => new Map<Json | undefined, Json | undefined>());
      on.result(["session/prompt"], ({ session, request, body: { messageId } }) => {
        if (!session) return;
        const [keys, key] = [keysIn(session), request?.params.idempotencyKey];
        const isTaken = keys.has(messageId) && (key == null || keys.get(messageId) !== key);
        keys.set(messageId, key);
        return isTaken && `an earlier prompt has the message id ${quote(messageId)}`;
      });
    },
  },
  {
    id: "prompt.refused-echo",
    level: "MUST",
    only: 2,
    blames: "agent",
    spec: "schema#promptresponse",
    requires: "Once a prompt is reported as a user message, it is not answered with an error.",
    watch(on) {
      const echoed = new WeakSet<Turn>();
      on.update(USER_MESSAGES, ({ session, turn }) => {
        if (turn && !turn.accepted && session?.turns.length === 1 && !session.replaying) echoed.add(turn);
      });
      on.error(
        ["session/prompt"],
        ({ turn }) => turn && echoed.has(turn) && "the prompt was inserted, and gets an error",
      );
    },
  },
];
