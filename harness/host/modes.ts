import { modesOf } from "../protocol/events.ts";
import { setModeCall, setOptionCall } from "../protocol/host-messages.ts";
import type { Session } from "../protocol/session.ts";
import { configIdOf } from "../protocol/versions.ts";
import type { AgentProcess } from "./agent-process.ts";
import { Refusal } from "./failure.ts";

/**
 * Puts a session into `mode`: through its first option in the `mode` category, or else through v1 `modes`.
 * `earlier` is the same session in the process before, because the result of a resume need not list modes again.
 */
export async function applyMode(
  agent: AgentProcess,
  session: Session,
  mode: string,
  earlier: Session | undefined,
): Promise<void> {
  const { version } = agent.connection;
  const source = modesOf(session).length === 0 && earlier ? earlier : session;
  const option = source.modeOption;
  const offered = option || version === 1 ? modesOf(source) : [];
  if (!offered.includes(mode)) {
    const choice = offered.length > 0 ? `Pick one of: ${offered.join(", ")}.` : "It offers no modes, so pick none.";
    throw new Refusal(`The agent does not offer the mode ${JSON.stringify(mode)}. ${choice}`);
  }
  if (option) await agent.request(...setOptionCall(version, session.id, configIdOf(option), mode));
  else await agent.request(...setModeCall(session.id, mode));
  if (session.currentModeId !== mode) {
    const actual = JSON.stringify(session.currentModeId ?? "unknown");
    throw new Refusal(`The mode ${JSON.stringify(mode)} did not apply: the agent says that it is in ${actual}.`);
  }
}
