import { CODES } from "../harness/protocol/error-codes.ts";
import type { ScriptBuilder, SessionSetup } from "../harness/replay/script/builder.ts";

export const API_ERROR = { code: CODES.internal, message: "API Error: 500 Internal server error" };

/** A session that offers these modes, and is in the first. */
export function withModes(...ids: [string, ...string[]]): SessionSetup {
  return { modes: { currentModeId: ids[0], availableModes: ids.map((id) => ({ id, name: id })) } };
}

/** The handshake, a new session and any prompt. */
export function prompted(s: ScriptBuilder): ScriptBuilder {
  return s.initialize().newSession().prompt();
}

/** The host starts another process, which resumes the session. */
export function replaced(s: ScriptBuilder, setup?: SessionSetup): ScriptBuilder {
  return s.restart().initialize().resumeSession(setup);
}

/** A tool runs to its end, without asking. */
export function toolRun(s: ScriptBuilder): ScriptBuilder {
  return s.toolCall({ title: "Apply the migration", kind: "execute" }).toolUpdate({ status: "completed" });
}
