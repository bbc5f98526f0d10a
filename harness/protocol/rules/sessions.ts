import { asObject, asObjects } from "../../wire/json.ts";
import type { Connection, Frame } from "../connection.ts";
import { fieldOf, type Hooks, isContent, quote, type Rule, type RuleComplaint, type RuleContext } from "../rule.ts";
import type { Session } from "../session.ts";
import { createsSession } from "../versions.ts";

/** These act on a session that is open on this connection. The others may name one from an earlier run. */
const NEED_SETUP = ["session/prompt", "session/set_mode", "session/set_config_option"];

export const SESSION_RULES: Rule[] = [
  {
    id: "session.id",
    level: "MUST",
    blames: "agent",
    spec: "session-setup#creating-a-session",
    requires: "A new session's id is not empty, and no other session has it.",
    watch: (on) =>
      on.result(["session/new", "session/fork"], ({ session }) => {
        if (session?.id === "") return "the session id is empty";
        return (session?.established || session?.parent) && `another session has the id ${quote(session.id)}`;
      }),
  },
  {
    id: "session.unknown",
    level: "MUST",
    blames: "either",
    spec: "session-setup#session-id",
    requires: "A message names a session that was created, loaded, resumed or announced as a child.",
    watch(on, { connection, report }) {
      /** A session that only the agent has named, and where. It may be the one that a waiting request creates. */
      const unclaimed = new Map<Session, number>();
      const named = new WeakSet<Session>();
      let nameless = false;
      const fromAgent = ({ session, line }: Frame): RuleComplaint => {
        if (!session || session.established || session.parent || named.has(session) || !connection.agent) return;
        named.add(session);
        if (!isCreating(connection)) return !nameless && `there is no session ${quote(session.id)}`;
        unclaimed.set(session, line);
      };
      on.update([], fromAgent);
      on.call([], (frame) => {
        const { from, method = "", session } = frame;
        if (from === "agent") return !method.startsWith("_") && fromAgent(frame);
        if (!session) return;
        named.add(session);
        const isOpen = session.established || session.replaying || session.parent || unclaimed.has(session);
        if (!NEED_SETUP.includes(method) || !connection.agent || nameless) return;
        if (session.closed) return `the session ${quote(session.id)} is closed`;
        return !isOpen && `the session ${quote(session.id)} was not created, loaded or resumed`;
      });
      on.result(["session/new", "session/fork"], ({ session }) => {
        // After a result with no id, which has its own finding, any id may be the one that was meant.
        nameless ||= !session;
      });
      on.end(() => {
        for (const [session, line] of nameless || isCreating(connection) ? [] : unclaimed) {
          if (!session.established) report("agent", line, `there is no session ${quote(session.id)}`);
        }
        unclaimed.clear();
        nameless = false;
      });
    },
  },
  {
    id: "session.unknown-accepted",
    level: "SHOULD",
    blames: "agent",
    spec: "session-setup#session-id",
    requires: "A prompt for a session that was never opened gets an error. Any code will do.",
    watch(on, { connection }) {
      let nameless = false;
      on.result(["session/new", "session/fork"], ({ session }) => {
        nameless ||= !session;
      });
      on.result(["session/prompt"], ({ session }) => {
        if (!session || session.established || session.parent || !connection.agent || nameless) return;
        return `the agent accepts a prompt for ${quote(session.id)}, which was never opened`;
      });
    },
  },
  {
    id: "session.system-prompt",
    level: "MUST",
    blames: "host",
    spec: "schema#systemprompt",
    requires: "A system prompt is a list of text blocks, with at least one.",
    watch: (on) =>
      on.call(["session/new", "session/load", "session/resume", "session/fork"], ({ body: { systemPrompt } }) => {
        if (systemPrompt == null) return;
        const types = fieldOf(asObject(systemPrompt).content, "type");
        const other = types.find((type) => type !== "text");
        if (other) return `the system prompt holds a block of type ${quote(other)}`;
        return types.length === 0 && "the system prompt is empty";
      }),
  },
  {
    id: "session.early-update",
    level: "SHOULD",
    only: 1,
    blames: "agent",
    spec: "session-setup#creating-a-session",
    requires:
      "No content comes before the result that names its session. Disputed: v1 does not say, and hosts drop it.",
    watch: (on, context) => watchEarlyUpdates(on, context, true),
  },
  {
    id: "session.early-notice",
    level: "SHOULD",
    only: 1,
    racing: true,
    blames: "agent",
    spec: "slash-commands#advertising-commands",
    requires: "Commands, modes and other settings come after the result that names their session.",
    watch: (on, context) => watchEarlyUpdates(on, context, false),
  },
  {
    id: "session.after-close",
    level: "SHOULD",
    only: 2,
    blames: "agent",
    spec: "schema#closesessionrequest",
    requires: "After the result of `session/close`, the agent sends no content and no request for that session.",
    watch(on) {
      const isClosed = ({ session }: Frame): boolean => session?.closed === true && !session.replaying;
      on.update([], (frame) => isClosed(frame) && isContent(frame.updateKind) && "this update is for a closed session");
      on.call(
        [],
        (frame) =>
          frame.from === "agent" &&
          frame.kind === "request" &&
          isClosed(frame) &&
          "this request is for a closed session",
      );
    },
  },
  {
    id: "session.close-order",
    level: "SHOULD",
    only: 2,
    blames: "agent",
    spec: "schema#closesessionrequest",
    requires: "Work that a close cancels reports idle before the result of `session/close`.",
    watch: (on) =>
      on.result(
        ["session/close"],
        ({ turn }) => turn?.running && "the close succeeds while the session's work still runs",
      ),
  },
  {
    id: "session.list",
    level: "SHOULD",
    blames: "agent",
    spec: "session-list#listing-sessions",
    requires: "A list holds no deleted session and no child, and only sessions in the folder that was asked for.",
    watch(on, { connection }) {
      const deletedAt = new WeakMap<Session, number>();
      on.result(["session/delete"], ({ session, line }) => {
        if (session) deletedAt.set(session, line);
      });
      on.result(["session/load", "session/resume"], ({ session }) => {
        if (session) deletedAt.delete(session);
      });
      on.result(["session/list"], ({ body, request }) => {
        const filter = request?.params.cwd;
        for (const { sessionId, cwd } of asObjects(body.sessions)) {
          const session = connection.sessions.get(sessionId as string);
          if (session?.parent) return `the list holds the child session ${quote(sessionId)}`;
          if (session && (deletedAt.get(session) ?? Infinity) < (request?.line ?? 0))
            return `the list holds the deleted session ${quote(sessionId)}`;
          if (filter != null && cwd !== filter) return `the list for ${quote(filter)} holds a session in ${quote(cwd)}`;
        }
      });
    },
  },
];

function isCreating(connection: Connection): boolean {
  for (const { method } of connection.open.host.values()) if (createsSession(method)) return true;
  return false;
}

/** Reports a session's first update, once a result shows that the update came before it. */
function watchEarlyUpdates(on: Hooks, { report }: RuleContext, ofContent: boolean): void {
  const firstLine = new WeakMap<Session, number>();
  on.update([], ({ session, updateKind, line }) => {
    if (!session || session.established || session.replaying || firstLine.has(session)) return;
    if (isContent(updateKind) === ofContent) firstLine.set(session, line);
  });
  on.result(["session/new"], ({ session, line }) => {
    const early = session && !session.established && firstLine.get(session);
    if (early) report("agent", early, `this update comes before the result of session/new, on line ${line}`);
  });
}
