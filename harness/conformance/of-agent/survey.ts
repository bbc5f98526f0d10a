import { CODES } from "../../protocol/error-codes.ts";
import type { ProtocolVersion } from "../../protocol/versions.ts";
import { asString } from "../../wire/json.ts";
import { findingsOf } from "../attempt.ts";
import { CheckStop, fail, quote, warn } from "../verdict.ts";
import { AgentUnderTest } from "./agent-under-test.ts";
import { accepted, errorOf, isOutput } from "./answers.ts";
import { type FakeHost, PROBE } from "./fake-host.ts";
import type { AgentSettings } from "./known-agent.ts";
import { STEPS, type Survey, type SurveyStep } from "./steps.ts";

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
    startMs: 0,
    flaws: [],
  };
  const agent = new AgentUnderTest(settings, survey);
  const begun: { at: SurveyStep; after: number }[] = [];
  const steps = { handshake: shakeHands, session: createSession, turn: takeTurn };
  try {
    const host = await agent.start();
    for (const at of STEPS) {
      begun.push({ at, after: agent.entries.length });
      await steps[at](host).catch((verdict) => {
        if (!(verdict instanceof CheckStop)) throw verdict;
        survey.stuck = { at, verdict };
      });
      if (survey.stuck) break;
    }
    if (survey.stuck?.at !== "handshake") {
      await host.caughtUp().catch(() => {});
      survey.answersProbes = host.peer.received.some(({ method }) => method === PROBE);
    }
  } finally {
    await agent.close();
  }
  const flaws = findingsOf(agent.entries, "agent").map(({ id, line }) => ({
    at: begun.findLast(({ after }) => after < line)?.at ?? "handshake",
    rule: id,
  }));
  return { ...survey, flaws, entries: agent.entries, stderr: agent.output() };
}

async function shakeHands(host: FakeHost): Promise<void> {
  const { survey, version } = host.agent;
  const started = performance.now();
  survey.hello = await host.initialize();
  survey.startMs = performance.now() - started;
  const answered = survey.hello.protocolVersion;
  if (answered !== version) fail(`Asked for version ${version}, the agent answered ${quote(answered)}.`);
  await host.login();
}

async function createSession(host: FakeHost): Promise<void> {
  const { agent } = host;
  agent.offers("sessions");
  const response = await host.open("session/new");
  if (errorOf(response)?.code === CODES.login && agent.authMethod === undefined) {
    warn("The agent wants a login, so no session was checked. Log it in first, or pass --auth-method.", response);
  }
  agent.survey.created = accepted(response);
  if (!asString(agent.survey.created.sessionId)) fail("The new session has no id.", response);
}

async function takeTurn(host: FakeHost): Promise<void> {
  const { agent } = host;
  const turn = host.begin(agent.survey.created.sessionId as string);
  const end = await turn.ended();
  if (errorOf(end) && agent.providerFailed()) {
    warn(`The agent's provider failed, so no other turn was checked: ${quote(errorOf(end))}.`, end);
  }
  await turn.completed("a plain prompt");
  agent.survey.speaks = turn.frames.some(isOutput);
}
