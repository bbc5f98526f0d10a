import type { HostEvent, OutcomeEvent } from "../host/events.ts";
import { Host } from "../host/host.ts";
import type { HostOptions } from "../host/options.ts";
import { type Answer, choicesOf, fieldsOf } from "../host/questions.ts";
import { aborted, within } from "../live/deadline.ts";
import type { Question } from "../protocol/events.ts";
import type { AdapterRow } from "./row.ts";
import type { Scenario } from "./scenarios.ts";

/** The agent that a scenario is played against: a real adapter, or the replay of one. */
export interface ScenarioAgent extends Pick<HostOptions, "argv" | "cwd" | "env" | "dialect"> {
  /** Lets the model's held stream go on. */
  release?: () => void;
  /** Ends the scenario, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Only backstops: the longest silence at any pin is about a minute of retries. */
const STALL_MS = 180_000;
const COMMANDS_MS = 30_000;

/** Plays the host's part of a scenario with the reference host, and returns how the last turn ended. */
export async function drive(row: AdapterRow, scenario: Scenario, stage: ScenarioAgent): Promise<OutcomeEvent> {
  const first = await turn(row, scenario, stage, "Please say hello.");
  if (!scenario.reopen || first.nativeSessionId === undefined) return first;
  return turn(row, scenario, stage, "Please say it again.", first.nativeSessionId);
}

async function turn(
  row: AdapterRow,
  scenario: Scenario,
  { release, signal, ...agent }: ScenarioAgent,
  prompt: string,
  session?: string,
): Promise<OutcomeEvent> {
  const commandsWait = new AbortController();
  const host: Host = new Host({
    ...agent,
    session,
    reopen: scenario.reopen,
    protocol: scenario.protocol ?? 1,
    mode: scenario.mode && row[scenario.mode],
    sessionMeta: row.sessionMeta,
    ready: row.listsCommands ? () => within(COMMANDS_MS, aborted(commandsWait.signal)) : undefined,
    heal: 0,
    lingerMs: 0,
    stallMs: STALL_MS,
    ask: (question) => (scenario.answer ? accept(question) : "deny"),
    onEvent({ type }: HostEvent): void {
      if (type === "commands") commandsWait.abort();
      if (type === "text" && scenario.onText === "cancel") host.cancel();
      if (type === "text" && scenario.onText === "release") release?.();
    },
  });
  const stop = (): void => {
    commandsWait.abort();
    void host.close();
  };
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    const outcome = await host.prompt(prompt);
    signal?.throwIfAborted();
    return outcome;
  } finally {
    signal?.removeEventListener("abort", stop);
    await host.close();
  }
}

/** Allows a tool call, or fills a form with the first choice of each field that has any. */
function accept(question: Question): Answer {
  if (question.kind === "permission") return "allow";
  return { content: Object.fromEntries(fieldsOf(question).map(([name, field]) => [name, choicesOf(field)[0]])) };
}
