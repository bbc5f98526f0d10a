import type { Session } from "../protocol/session.ts";
import { asObject, asString } from "../wire/json.ts";
import type { AgentProcess } from "./agent-process.ts";
import { Refusal } from "./failure.ts";
import { helloParams, reopenMethod, sessionParams } from "./handshake.ts";
import type { Settings } from "./options.ts";

/** Agrees on a protocol version with a new agent process. */
export async function initialize(agent: AgentProcess, settings: Settings): Promise<void> {
  const { protocolVersion } = asObject(await agent.request("initialize", helloParams(settings)));
  if (protocolVersion !== 1 && protocolVersion !== 2) {
    const version = JSON.stringify(protocolVersion ?? null);
    throw new Refusal(`The agent speaks protocol version ${version}, which is unsupported. This host speaks 1 and 2.`);
  }
}

export async function newSession(agent: AgentProcess, settings: Settings): Promise<Session> {
  const { connection } = agent;
  const sessionId = asString(
    asObject(await agent.request("session/new", sessionParams(connection, settings))).sessionId,
  );
  if (sessionId === undefined) throw new Refusal("The agent answered session/new without a session id.");
  return connection.sessions.get(sessionId) as Session;
}

export async function reopenSession(agent: AgentProcess, settings: Settings, sessionId: string): Promise<Session> {
  const { connection } = agent;
  const method = reopenMethod(connection, settings.reopen);
  if (!method) throw new Refusal("The agent can neither resume nor load a session.");
  await agent.request(method, { sessionId, ...sessionParams(connection, settings) });
  return connection.sessions.get(sessionId) as Session;
}
