import { holdsWithin } from "../../live/deadline.ts";
import type { Frame } from "../../protocol/connection.ts";
import { skip } from "../verdict.ts";
import { isOutput } from "./answers.ts";
import type { CancelPoint } from "./interrupt.ts";
import { ENDLESS_PROGRAM } from "./prompts.ts";

const POLL_MS = 100;

export function isPermissionRequest({ kind, method }: Frame): boolean {
  return kind === "request" && method === "session/request_permission";
}

/** The agent has read the prompt. */
export const promptRead: CancelPoint = (turn, host) => {
  const { request } = host.probe();
  return turn.reaches((frame) => frame.request === request || isOutput(frame) || !host.agent.survey.answersProbes);
};

/** The agent waits for a permission. */
export const permissionAsked: CancelPoint = async (turn, host) => {
  host.services.hold.add("session/request_permission");
  return (await turn.reaches(isPermissionRequest)) ?? skip("The agent asked for no permission.");
};

/** A tool is at work, in the agent or in a terminal of ours. */
export const toolRunning: CancelPoint = async (turn, { agent, services, peer }) => {
  services.hold.add("terminal/wait_for_exit");
  const inTerminal = ({ method }: Frame): boolean => method === "terminal/wait_for_exit";
  if (!agent.launcher.scripted) {
    const running = await turn.reaches((frame) => inTerminal(frame) || frame.update?.status === "in_progress");
    return running ?? skip("The agent ran no tool.");
  }
  // Adapters report a tool as running at different points, so the process itself is the sign.
  const runs = (): boolean =>
    turn.frames.some(inTerminal) || agent.tree.members().some(({ name }) => name === ENDLESS_PROGRAM);
  const isOver = (): boolean => Boolean(turn.end || peer.ended);
  if ((await holdsWithin(agent.timeoutMs, () => isOver() || runs(), POLL_MS)) && !isOver()) return true;
  return skip("The agent did not run the command that its model asked for.");
};
