import type { ProtocolVersion } from "../../protocol/versions.ts";
import { asString } from "../../wire/json.ts";
import { fail, Verdict, warn } from "../check.ts";
import { accepted, CODES, errorOf, isOutput, quote } from "./answers.ts";
import { PROBE } from "./link.ts";
import type { Step, Survey } from "./steps.ts";
import { type AgentSettings, AgentUnderTest } from "./subject.ts";

/** Holds one plain conversation with a fresh process, as far as it goes. */
export async function surveyAgent(settings: AgentSettings, version: ProtocolVersion): Promise<Survey> {
  const survey: Survey = {
    version,
    entries: [],
    stderr: "",
    hello: {},
    created: {},
    speaks: false,
    answersProbes: false,
  };
  const agent = new AgentUnderTest(settings, survey);
  let at: Step = "handshake";
  try {
    const link = await agent.start();
    survey.hello = await link.initialize();
    const answered = survey.hello.protocolVersion;
    if (answered !== version) fail(`Asked for version ${version}, the agent answered ${quote(answered)}.`);
    await link.login();
    const probed = link.caughtUp();
    probed.catch(() => {});
    try {
      at = "session";
      agent.offers("sessions");
      const response = await link.open("session/new");
      if (errorOf(response)?.code === CODES.login && agent.authMethod === undefined) {
        warn("The agent wants a login, so no session was checked. Log it in first, or pass --auth-method.", response);
      }
      survey.created = accepted(response);
      const id = asString(survey.created.sessionId) || fail("The new session has no id.", response);
      at = "turn";
      const turn = link.begin(id);
      const end = await turn.ended();
      if (errorOf(end) && agent.providerFailed()) {
        warn(`The agent's provider failed, so no other turn was checked: ${quote(errorOf(end))}.`, end);
      }
      await turn.completed("a plain prompt");
      survey.speaks = turn.frames.some(isOutput);
    } finally {
      await probed.catch(() => {});
      survey.answersProbes = link.peer.received.some(({ method }) => method === PROBE);
    }
    if (survey.answersProbes) await link.caughtUp();
  } catch (error) {
    if (!(error instanceof Verdict)) throw error;
    survey.stuck = { at, verdict: error };
  } finally {
    await agent.close();
  }
  return { ...survey, entries: agent.entries, stderr: agent.output() };
}
