import { randomUUID } from "node:crypto";
import type { Frame } from "../../../protocol/connection.ts";
import { type Speaker, speakerOf, textOf } from "../../../protocol/versions.ts";
import { fail, skip, warn } from "../../check.ts";
import { accepted, CODES, errorOf, quote, refused, refusedWith } from "../answers.ts";
import { CUES } from "../cues.ts";
import type { AgentCheck } from "../define.ts";
import type { Link } from "../link.ts";
import { replayRequest } from "../requests.ts";
import type { AgentUnderTest } from "../subject.ts";

const RESUMING = "session-setup#resuming-sessions";
const ASKED = ["plain", "other"] as const;

export const HISTORY: readonly AgentCheck[] = [
  ...[false, true].flatMap((restart): AgentCheck[] => {
    const [name, where] = restart ? ["after-restart", "In a new process"] : ["same-process", "In the same process"];
    return [
      {
        id: `replay/${name}`,
        level: "MUST",
        requires: `${where}, it replays the whole conversation before its result, and then takes a prompt.`,
        spec: "session-setup",
        faults: ["wrong-load-or-resume"],
        tck: "v1:LOAD-001 v1:LOAD-002 v1:LOAD-003 RESUME-202 RESUME-204 RESUME-206 RESUME-209 RESUME-216 RESUME-218",
        run: (agent) => reopen(agent, true, restart),
      },
      {
        id: `resume/${name}`,
        level: "MUST",
        requires: `${where}, it resumes a session with no history, and then takes a prompt.`,
        spec: RESUMING,
        faults: ["wrong-load-or-resume"],
        tck: "RESUME-001 RESUME-002 RESUME-206 RESUME-210 RESUME-216 RESUME-219 CONFIG-203",
        run: (agent) => reopen(agent, false, restart),
      },
    ];
  }),
  {
    id: "resume/unknown-id",
    level: "MUST",
    requires: "It refuses to load or resume a session that does not exist, at best with -32002.",
    spec: RESUMING,
    faults: ["wrong-load-or-resume"],
    tck: "ERROR-004",
    waives: ["session.unknown-accepted"],
    async run(agent) {
      const loads = agent.version === 1 && agent.has("replay");
      const methods = [...(loads ? ["session/load"] : []), ...(agent.has("resume") ? ["session/resume"] : [])];
      if (methods.length === 0) skip("The agent can neither load nor resume a session.");
      const link = await agent.connect();
      const responses = await Promise.all(methods.map((method) => link.open(method, { sessionId: randomUUID() })));
      const what = ({ method }: Frame): string => `${method} for a session that does not exist`;
      for (const response of responses) refused(response, what(response));
      for (const response of responses) refusedWith(CODES.notFound, response, what(response), warn);
    },
  },
  {
    id: "replay/bad-cursor",
    level: { 2: "SHOULD" },
    requires: "It refuses a replay cursor that it cannot use with -32602, and replays nothing.",
    spec: RESUMING,
    tck: "RESUME-207 RESUME-208 RESUME-221",
    async run(agent) {
      const { link, id: sessionId } = await agent.session();
      await link.begin(sessionId).completed();
      const since = link.peer.received.length;
      for (const replayFrom of [{ type: "_acp-replay" }, "start"]) {
        const response = await link.open("session/resume", { sessionId, replayFrom });
        refusedWith(CODES.invalidParams, response, `the cursor ${quote(replayFrom)}`);
      }
      const [replayed] = messages(link, since);
      if (replayed) fail("The agent replayed history for a cursor that it refused.", replayed);
    },
  },
];

async function reopen(agent: AgentUnderTest, replays: boolean, restart: boolean): Promise<void> {
  agent.offers(replays ? "replay" : "resume");
  let { link, id: sessionId } = await agent.session();
  for (const cue of replays ? ASKED : ASKED.slice(0, 1)) await link.begin(sessionId, cue).completed();
  // Late frames of the last turn must not pass for history.
  await link.listen();
  if (restart) link = await agent.connect();
  const [method, params] = replays ? replayRequest(agent.version) : ["session/resume", {}];
  const since = link.peer.received.length;
  const response = await link.open(method, { sessionId, ...params });
  if (errorOf(response) && (restart || agent.version === 2)) {
    const session = restart ? "of an earlier process" : "that is still active";
    warn(`The agent cannot reopen a session ${session}: ${quote(errorOf(response))}.`, response);
  }
  accepted(response);
  await link.listen();
  const history = messages(link, since);
  const stray = history.find(({ line }) => !replays || line > response.line);
  if (stray) fail(`The agent replayed history ${replays ? "after the result of" : "for"} ${method}.`, stray);
  await link.begin(sessionId).completed(`the prompt after ${method}`);
  if (replays) isWhole(agent, history, response);
}

function isWhole({ version, survey }: AgentUnderTest, history: Frame[], response: Frame): void {
  // v2 asks only for the history that the agent has kept.
  const lacks = version === 1 ? fail : warn;
  const of = (speaker: Speaker): Frame[] => history.filter(({ updateKind }) => speakerOf(updateKind) === speaker);
  if (history.length === 0) lacks("The agent replayed no history.", response);
  if (of("user").length === 0) lacks("The history holds no message of the user's.", response);
  if (survey.speaks && history.length === of("user").length) lacks("The history holds none of its answers.", response);
  const text = of("user")
    .map(({ update }) => textOf(update?.content))
    .join("");
  const missing = ASKED.filter((cue) => !text.includes(CUES[cue]));
  const [first] = missing;
  if (first) (missing.length < ASKED.length ? lacks : warn)(`The history lacks ${quote(CUES[first])}.`, response);
}

function messages(link: Link, since: number): Frame[] {
  return link.peer.received.slice(since).filter(({ updateKind }) => speakerOf(updateKind));
}
