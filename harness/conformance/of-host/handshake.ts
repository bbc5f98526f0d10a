import * as fromAgent from "../../protocol/agent-messages.ts";
import type { Frame } from "../../protocol/connection.ts";
import { CODES } from "../../protocol/error-codes.ts";
import type { ProtocolVersion } from "../../protocol/versions.ts";
import { asString, type Json, type JsonObject } from "../../wire/json.ts";
import type { Message } from "../../wire/message.ts";
import type { Peer } from "../peer.ts";

export const SESSION = "session-5e81";

/** What the agent offers, and where it strays from the plain answers. By default it offers nothing optional. */
export interface Offer {
  /** The highest version that it speaks. */
  protocol?: ProtocolVersion | undefined;
  /** How a session can be reopened in v1. In v2 every agent can resume. */
  reopens?: readonly ("load" | "resume")[];
  /** The agent's part of the history that a reopened session replays. */
  history?: string;
  /** Where it offers `MODES`: as v1 `modes`, or as a config option with a flat or a grouped list. */
  modes?: readonly ("modes" | "option" | "grouped")[];
  /** Other answers, by method. */
  on?: Record<string, Answerer>;
}

/** Takes over the answer to a call. `plainly` gives the usual one. */
export type Answerer = (call: Frame, peer: Peer, plainly: () => void) => void;

export const MODES = ["default", "autoEdit", "plan"] as const;

/** Not `mode`, which a host might guess. */
export const MODE_OPTION = "permission-mode";

/** Answers anything but a prompt as a correct agent with this offer would. */
export function answerPlainly(call: Frame, peer: Peer, offer: Offer): void {
  if (call.kind !== "request") return;
  const answer = answerTo(call, peer, offer);
  if (answer) peer.send({ id: call.message.id, ...answer });
  else peer.refuse(call);
}

/** The answer to a request, if its method is on offer. */
function answerTo({ method, body, session }: Frame, peer: Peer, offer: Offer): Message | false {
  const { version } = peer.connection;
  const { modes = [], reopens = [], history } = offer;
  const sessionId = asString(body.sessionId) ?? SESSION;
  const isMode = (id: Json | undefined): id is string => MODES.some((mode) => mode === id);
  const invalid = { error: { code: CODES.invalidParams, message: "Invalid params" } };

  const reopen = (replays: boolean): Message => {
    const updates =
      replays && history
        ? [fromAgent.textChunk("An earlier question", "user", "h1"), fromAgent.textChunk(history, "agent", "h2")]
        : [];
    for (const update of [...updates, ...fromAgent.reopenedUpdates(version, replays)])
      peer.send(fromAgent.updateMessage(sessionId, update));
    return { result: settings(offer, version, session?.currentModeId) };
  };

  switch (method) {
    case "initialize":
      return { result: greeting(Math.min(version, offer.protocol ?? 2), offer) };
    case "session/new":
      return { result: { sessionId: SESSION, ...settings(offer, version) } };
    case "session/load":
      return version === 1 && reopens.includes("load") && reopen(true);
    case "session/resume":
      return (version === 2 || reopens.includes("resume")) && reopen(body.replayFrom != null);
    case "session/set_mode":
      return version === 1 && modes.includes("modes") && (isMode(body.modeId) ? { result: {} } : invalid);
    case "session/set_config_option":
      if (!hasOption(offer, version)) return false;
      if (body.configId !== MODE_OPTION || !isMode(body.value)) return invalid;
      return { result: { configOptions: settings(offer, version, body.value).configOptions } };
    case "session/list":
      return version === 2 && { result: { sessions: [] } };
    case "session/close":
      return version === 2 && { result: {} };
    default:
      return false;
  }
}

/** The result of `initialize`. */
export function greeting(protocolVersion: number, { reopens = [] }: Offer = {}): JsonObject {
  const info = { name: "acp-replay-check", version: "1.0.0" };
  if (protocolVersion === 2) return fromAgent.initializeResult(2, info, {});
  const agentCapabilities = {
    loadSession: reopens.includes("load"),
    ...(reopens.includes("resume") && { sessionCapabilities: { resume: {} } }),
  };
  return { ...fromAgent.initializeResult(1, info, agentCapabilities), protocolVersion, authMethods: [] };
}

/** The modes and options of a session that is in the mode `current`. */
export function settings(offer: Offer, version: ProtocolVersion, current: string = MODES[0]): JsonObject {
  const { modes = [] } = offer;
  const choices = (...values: string[]): JsonObject[] => values.map((value) => ({ value, name: value }));
  const options = modes.includes("grouped")
    ? MODES.map((mode, index) => ({ group: `group-${index}`, name: `Group ${index}`, options: choices(mode) }))
    : choices(...MODES);
  const availableModes = MODES.map((id) => ({ id, name: id }));
  return {
    ...(version === 1 && modes.includes("modes") && { modes: { currentModeId: current, availableModes } }),
    ...(hasOption(offer, version) && {
      configOptions: fromAgent.configOptionsIn(version, [
        fromAgent.selectOption("model", "model", "small", choices("small", "large")),
        fromAgent.selectOption(MODE_OPTION, "mode", current, options),
      ]),
    }),
  };
}

/** v2 has modes only as an option. */
function hasOption({ modes = [] }: Offer, version: ProtocolVersion): boolean {
  return modes.some((form) => form !== "modes" || version === 2);
}
