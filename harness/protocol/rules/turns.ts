import { asArray, asObject, type Json } from "../../wire/json.ts";
import { isContent, memory, quote, type Rule } from "../rule.ts";
import type { Session, Turn } from "../session.ts";
import { isFinished } from "./tools.ts";

const USER_MESSAGES = ["user_message", "user_message_chunk"];
const AGENT_MESSAGES = ["agent_message", "agent_message_chunk", "agent_thought", "agent_thought_chunk"];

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
      const receipts: { session: Session; turn: Turn | undefined; id: Json; line: number }[] = [];
      on.update(USER_MESSAGES, ({ session, update }) => {
        if (session) echoedIn(session).add(update?.messageId);
      });
      on.result(["session/prompt"], ({ session, turn, body: { messageId }, line }) => {
        if (!session || typeof messageId !== "string" || echoedIn(session).has(messageId)) return;
        receipts.push({ session, turn, id: messageId, line });
      });
      on.end(() => {
        for (const { session, turn, id, line } of receipts.splice(0)) {
          // An echo with no id has a finding of its own.
          const isEchoed = echoedIn(session).has(id) || echoedIn(session).has(undefined);
          if (isEchoed || (turn && session.turns.includes(turn))) continue;
          report("agent", line, `the turn has ended, and no user message has the id ${quote(id)}`);
        }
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

export const STATE_RULES: Rule[] = [
  {
    id: "state.running",
    level: "MUST",
    only: 2,
    blames: "agent",
    spec: "prompt-turn#3-agent-reports-output",
    requires: "The agent reports `running` when its work starts, before the idle state that ends it.",
    watch: (on) =>
      on.turnEnd(({ update, turn, session }) => {
        if (!update || !turn || turn.running || turn.cancelled || (session?.state ?? "idle") !== "idle") return;
        return "the turn ends, and the agent never reported that it was running";
      }),
  },
  {
    id: "state.stop-reason",
    level: "SHOULD",
    only: 2,
    blames: "agent",
    spec: "schema#idlestateupdate",
    requires: "The idle state that ends a turn gives a stop reason.",
    watch: (on) =>
      on.turnEnd(({ update }) => update && update.stopReason == null && "the turn ends with no stop reason"),
  },
  {
    id: "state.requires-action",
    level: "SHOULD",
    only: 2,
    blames: "agent",
    spec: "prompt-turn#5-tool-invocation-and-status-reporting",
    requires: "A turn that waits for a permission reports `requires_action`.",
    watch(on, { report }) {
      const waitOf = memory(() => ({ askedAt: 0, reported: false }));
      on.call(["session/request_permission"], ({ turn, line }) => {
        if (turn) waitOf(turn).askedAt ||= line;
      });
      on.update(["state_update"], ({ turn, update }) => {
        if (turn && update?.state === "requires_action") waitOf(turn).reported = true;
      });
      on.turnEnd(({ turn }) => {
        if (!turn || turn.cancelled) return;
        const { askedAt, reported } = waitOf(turn);
        if (askedAt && !reported)
          report("agent", askedAt, "the turn asks for permission, and never reports requires_action");
      });
    },
  },
  {
    id: "state.resumed",
    level: "MUST",
    only: 2,
    blames: "agent",
    spec: "schema#requiresactionstateupdate",
    requires: "After `requires_action` has its answer, the agent reports `running` before it goes on speaking.",
    watch(on) {
      const answered = new WeakSet<Session>();
      on.result(["session/request_permission", "elicitation/create"], ({ session }) => {
        if (session?.state === "requires_action") answered.add(session);
      });
      on.update(["state_update"], ({ session }) => {
        if (session) answered.delete(session);
      });
      on.update(AGENT_MESSAGES, ({ session, turn }) => {
        return (
          session &&
          !turn?.cancelled &&
          answered.delete(session) &&
          "the agent goes on, and its state is still requires_action"
        );
      });
    },
  },
  {
    id: "state.background",
    level: "MUST",
    only: 2,
    blames: "agent",
    spec: "schema#backgroundwork",
    requires:
      "Once background work is reported, every state lists it. An item is announced before, and finished before it goes.",
    watch(on, { connection }) {
      const exitedIn = memory(() => new Map<Json | undefined, boolean>());
      on.update(["terminal_update"], ({ session, update }) => {
        if (!session || !update) return;
        const exited = exitedIn(session);
        exited.set(update.terminalId, update.exitStatus != null || exited.get(update.terminalId) === true);
      });
      on.update(["state_update"], ({ session, update }) => {
        if (!session || !update) return;
        if (update.background == null) return session.background && "this state omits the background list";
        /** Whether an item has finished, or nothing if it was never announced. */
        const hasFinished = ({
          type,
          toolCallId,
          terminalId,
          sessionId,
        }: Record<string, unknown>): boolean | undefined => {
          if (type === "terminal") return exitedIn(session).get(terminalId as string);
          if (type === "subagent") return connection.sessions.get(sessionId as string)?.parent && true;
          const call = session.toolCalls.get(toolCallId as string);
          return type !== "tool_call" || (call && isFinished(call.status));
        };
        const items = asArray(update.background).map(asObject);
        const unknown = items.find((item) => hasFinished(item) === undefined);
        if (unknown) return `the background item ${quote(unknown)} was never announced`;
        const kept = new Set(items.map(({ toolCallId, terminalId }) => toolCallId ?? terminalId));
        // A tool call may leave the list for the terminal that carries on its work.
        const gainsTerminal = items.some(({ type }) => type === "terminal");
        const dropped = session.background?.find(
          (item) =>
            !kept.has(item.toolCallId ?? item.terminalId) &&
            hasFinished(item) === false &&
            !(gainsTerminal && item.type === "tool_call"),
        );
        return (
          dropped &&
          update.state === "idle" &&
          `the background item ${quote(dropped)} leaves the list before it has finished`
        );
      });
    },
  },
];
