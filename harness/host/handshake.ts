import { RequestError } from "@agentclientprotocol/sdk";
import manifest from "../../package.json" with { type: "json" };
import type { Connection } from "../protocol/connection.ts";
import { CODES } from "../protocol/error-codes.ts";
import { initializeParams, replayCall } from "../protocol/host-messages.ts";
import type { Session } from "../protocol/session.ts";
import { asString, type JsonObject, valueAt } from "../wire/json.ts";
import type { AgentProcess } from "./agent-process.ts";
import { Refusal } from "./failure.ts";
import type { Settings } from "./options.ts";

/** Agrees on a protocol version with a new agent process, and gives what that says of itself. */
export async function initialize(agent: AgentProcess): Promise<JsonObject> {
  const result = await agent.request("initialize", helloParams(agent.settings));
  const { protocolVersion } = result;
  if (protocolVersion !== 1 && protocolVersion !== 2) {
    const version = JSON.stringify(protocolVersion ?? null);
    throw new Refusal(`The agent speaks protocol version ${version}, which is unsupported. This host speaks 1 and 2.`);
  }
  return result;
}

/** Whether `initialize` failed as it does with an agent that speaks only v2. */
export function wantsOtherVersion(error: unknown): boolean {
  const { cause } = error as Error;
  const codes: number[] = [CODES.version, CODES.invalidParams, CODES.invalidRequest];
  return cause instanceof RequestError && codes.includes(cause.code);
}

export async function newSession(agent: AgentProcess): Promise<Session> {
  const { sessionId } = await agent.request("session/new", sessionParams(agent));
  if (typeof sessionId !== "string") throw new Refusal("The agent answered session/new without a session id.");
  return agent.connection.sessions.get(sessionId) as Session;
}

export async function reopenSession(agent: AgentProcess, sessionId: string): Promise<Session> {
  const method = reopenMethod(agent.connection, agent.settings.reopen);
  if (!method) throw new Refusal("The agent can neither resume nor load a session.");
  await agent.request(method, { sessionId, ...sessionParams(agent) });
  const session = agent.connection.sessions.get(sessionId) as Session;
  if (method === "session/load") await agent.hearLateHistory(session);
  return session;
}

/** Reopens a session with its history, if the agent can replay that. */
export async function loadSession(agent: AgentProcess, sessionId: string): Promise<Session> {
  const { connection } = agent;
  if (connection.version === 1 && reopenMethod(connection, "load") !== "session/load")
    return reopenSession(agent, sessionId);
  await agent.request(...replayCall(connection.version, { sessionId, ...sessionParams(agent) }));
  return connection.sessions.get(sessionId) as Session;
}

/** What the host says of itself. Shipped recordings hold this exactly, so a change means recording them again. */
function helloParams({ protocol, files, terminals }: Settings): object {
  const info = { name: manifest.name, version: manifest.version };
  const elicitation = { form: {} };
  if (protocol === 2) return initializeParams(2, info, { elicitation });
  const fs = { readTextFile: files !== "none", writeTextFile: files === "ask" || files === "write" };
  const clientCapabilities = { fs, terminal: terminals, elicitation };
  // The recordings have the capabilities before the name.
  return { protocolVersion: 1, clientCapabilities, ...initializeParams(1, info, clientCapabilities) };
}

/** Whether the agent has advertised an optional part of sessions, such as `resume`. */
export function offers({ agent, version }: Connection, feature: string): boolean {
  return Boolean(valueAt(agent?.capabilities, [version === 2 ? "session" : "sessionCapabilities", feature]));
}

/** The request that continues an earlier session, if this agent has one. A resume spares the replay of its history. */
export function reopenMethod(connection: Connection, preferred: Settings["reopen"]): string | undefined {
  const canLoad = connection.version === 1 && connection.agent?.capabilities.loadSession === true;
  const canResume = connection.version === 2 || offers(connection, "resume");
  if (canLoad && (preferred === "load" || !canResume)) return "session/load";
  return canResume ? "session/resume" : undefined;
}

/** The params that open a session, new or not, with nothing in them that the agent has not advertised. */
function sessionParams({ connection, settings }: AgentProcess): object {
  const { cwd, additionalDirectories, mcpServers, sessionMeta } = settings;
  const sendsFolders = additionalDirectories.length > 0 && offers(connection, "additionalDirectories");
  return {
    cwd,
    ...(sendsFolders && { additionalDirectories }),
    mcpServers: mcpServers.map((server) => mcpServerFor(connection, server)),
    ...(Object.keys(sessionMeta).length > 0 && { _meta: sessionMeta }),
  };
}

function mcpServerFor({ agent, version }: Connection, server: JsonObject): JsonObject {
  const transport = asString(server.type) ?? "stdio";
  // v1 has stdio built in, and gives it no tag.
  if (version === 1 && transport === "stdio") return { args: [], env: [], ...server, type: undefined };
  if (!valueAt(agent?.capabilities, version === 2 ? ["session", "mcp", transport] : ["mcpCapabilities", transport])) {
    throw new Refusal(`The agent takes no MCP server over ${transport}, which ${JSON.stringify(server.name)} needs.`);
  }
  return version === 1 ? { headers: [], ...server } : { ...server, type: transport };
}
