import { CODES } from "../harness/protocol/error-codes.ts";
import { openParams } from "../harness/protocol/host-messages.ts";
import type { ScriptBuilder } from "../harness/replay/script/builder.ts";
import { inBothVersions } from "./built-in.ts";
import { API_ERROR, prompted, replaced, toolRun } from "./parts.ts";

const done = (s: ScriptBuilder): ScriptBuilder => s.prompt().say("Done.").endTurn();

/** The replacement has forgotten the session. */
function forgetful(s: ScriptBuilder): ScriptBuilder {
  return s
    .restart()
    .initialize()
    .expect<string>("session/resume", { sessionId: s.sessionId, ...openParams("{{cwd}}") })
    .reject({ code: CODES.notFound, message: "Resource not found" });
}

export const SELF_HEAL_SCRIPTS = inBothVersions({
  "self-heal/api-error": [
    "An API error; a replacement resumes the session and takes the prompt again",
    (s) => done(replaced(prompted(s).failTurn(API_ERROR))),
  ],
  "self-heal/after-tool": [
    "An API error after a tool has run; a replacement resumes the session and goes on",
    (s) => done(replaced(toolRun(prompted(s)).failTurn(API_ERROR))),
  ],
  "self-heal/crash": [
    "Dies in the middle of a turn; a replacement resumes the session",
    (s) => done(replaced(prompted(s).say("Start").stderr("out of memory\n").exit(1))),
  ],
  "self-heal/stall": [
    "Falls silent until it is cancelled; a replacement resumes the session",
    (s) => done(replaced(prompted(s).say("Start").cancel().endTurn("cancelled"))),
  ],
  "self-heal/lasting": [
    "An API error in the first process and in three replacements",
    (s) => {
      prompted(s).failTurn(API_ERROR);
      for (let attempt = 0; attempt < 3; attempt++) replaced(s).prompt().failTurn(API_ERROR);
    },
  ],
  "self-heal/lost-session": [
    "An API error before any tool; the session is lost, so a new one takes the prompt",
    (s) => done(forgetful(prompted(s).failTurn(API_ERROR)).newSession()),
  ],
  "self-heal/lost-work": [
    "An API error after a tool has run; the session is lost, so nothing more may be sent",
    (s) => forgetful(toolRun(prompted(s)).failTurn(API_ERROR)),
  ],
});
