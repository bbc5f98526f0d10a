import type { Frame } from "../../protocol/connection.ts";
import { fail, skip } from "../check.ts";
import { accepted, CODES, errorOf, quote, stopReasonOf } from "./answers.ts";
import type { Cue } from "./cues.ts";
import type { Link } from "./link.ts";
import type { LiveTurn } from "./turn.ts";

/** Waits for the point at which to interrupt a turn. Gives nothing if the turn ends first. */
export type Moment = (turn: LiveTurn, link: Link) => Promise<unknown>;

// A turn may rightly finish just as a cancel arrives. So a probe follows the cancel, and its answer tells when the
// agent had read both. Going on for long after that is a fault; going on briefly is one only if it happens every time.
const ATTEMPTS = 4;
const PLAINLY_AFTER_READING_MS = 2000;
const AFTER_READING_MS = 10;
/** For an agent that reads nothing during a turn. */
const AFTER_SENDING_MS = 200;

/** Starts a turn in a new session, interrupts it with `method` and expects it to end as cancelled. Gives the session. */
export async function interrupt(link: Link, cue: Cue, moment: Moment, method = "session/cancel"): Promise<string> {
  const { agent, peer } = link;
  const timeOf = ({ line }: Frame): number => Date.parse(agent.entries[line - 1]?.at ?? "");
  for (let attempt = 1; ; attempt++) {
    const sessionId = await link.toolSession();
    const turn = link.begin(sessionId, cue);
    if (!(await moment(turn, link)) || turn.end) skip("The turn ended before the point at which to interrupt it.");
    // It cannot finish while it waits for us, or for a model that never will.
    const blocked = agent.launcher.scripted || peer.connection.open.agent.size > 0;
    const closing = method === "session/cancel" ? undefined : link.call(method, { sessionId });
    closing?.catch(() => {});
    if (closing) link.services.release();
    else link.cancel(sessionId);
    const probe = link.probe();
    const end = await turn.ended();
    if (closing) accepted(await closing);
    const error = errorOf(end);
    // In v2 a prompt that is not yet part of the conversation is refused instead.
    if (stopReasonOf(end) === "cancelled" || (agent.version === 2 && error?.code === CODES.cancelled)) return sessionId;
    const read = peer.received.find(({ request }) => request === probe.request);
    const afterReading = read ? timeOf(end) - timeOf(read) : 0;
    const late = afterReading >= AFTER_READING_MS || timeOf(end) - timeOf(probe) >= AFTER_SENDING_MS;
    if (!blocked && !late && !error) skip(`The turn ended as ${method} arrived, which is a fair race.`);
    if (blocked || afterReading >= PLAINLY_AFTER_READING_MS || attempt === ATTEMPTS) {
      const ending = error ? `the error ${quote(error)}` : quote(stopReasonOf(end));
      fail(`After ${method}, the turn ended with ${ending}, not as cancelled.`, end);
    }
  }
}
