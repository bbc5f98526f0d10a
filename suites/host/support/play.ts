import { onTestFinished } from "vitest";
import { Host } from "../../../harness/host/host.ts";
import { stageAgent } from "../../../harness/replay/run/staged-agent.ts";
import { script } from "../../../harness/replay/script/builder.ts";
import { dialectFor } from "../../../harness/vendors/dialects.ts";
import { BUILT_INS } from "../../../scripts-agents/index.ts";
import { stageInProcess } from "../../support/in-process-agent.ts";
import { TestClock } from "./clock.ts";

export const PROMPT = "Migrate the database";
export const RESET_AT = "2099-01-06T05:00:00Z";

/** Stages a built-in by its name, or the script that a function builds. */
export function stage(source, protocol = 1, stager = stageAgent) {
  const recording =
    typeof source === "string"
      ? BUILT_INS[protocol === 1 ? source : `${source}-v2`].script()
      : script(source, { protocol });
  const staged = stager(recording, { match: "exact", allowEffects: true });
  onTestFinished(() => staged.remove());
  return staged;
}

/** Options that gather a host's events, and let each back-off that it announces pass at once. */
export function listening(onEvent?) {
  const clock = new TestClock();
  const events = [];
  const options = {
    clock,
    lingerMs: 0,
    onEvent(event) {
      events.push(event);
      if (event.retryInMs) clock.skip = event.retryInMs;
      onEvent?.(event, clock);
    },
  };
  return { options, clock, events, of: (type) => events.filter((event) => event.type === type) };
}

/** Runs the reference host against a scripted agent in another process. */
export async function play(
  source,
  protocol = 1,
  { prompts = [PROMPT], keepGoing, onEvent, setUp, stager, ...more } = {},
) {
  const { agent, cwd, verdict } = stage(source, protocol, stager);
  const { options, ...heard } = listening((event, clock) => onEvent?.(event, { clock, host }));
  const given = { argv: [agent], cwd, protocol, dialect: dialectFor("generic"), ...options, ...more };
  const host = new Host({ ...given, ...setUp?.(cwd, heard.clock) });
  const outcome = await host.run(prompts, { keepGoing });
  const text = heard.of("text").map((event) => event.text);
  return { ...heard, outcome, cwd, verdict: verdict(), text: text.join("") };
}

/** The same against an agent in this process, where its process is not the point. */
export function playInProcess(source, protocol, options) {
  return play(source, protocol, { ...options, stager: stageInProcess });
}
