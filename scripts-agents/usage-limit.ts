import { CODES } from "../harness/protocol/error-codes.ts";
import { inBothVersions } from "./built-in.ts";
import { prompted, toolRun } from "./parts.ts";

// The reset is far off, so that these read the same on any day.
const RESETS_AT = "2099-01-06T05:00:00Z";
const STRUCTURED = { code: CODES.quota, message: "Quota exceeded", data: { resetsAt: RESETS_AT } };
const IN_WORDS = { code: CODES.internal, message: `You have hit your usage limit. Try again at ${RESETS_AT}.` };

export const USAGE_LIMIT_SCRIPTS = inBothVersions({
  "usage-limit/structured": ["A usage limit, with its reset time as data", (s) => prompted(s).failTurn(STRUCTURED)],
  "usage-limit/in-words": ["A usage limit that only the error's words tell", (s) => prompted(s).failTurn(IN_WORDS)],
  "usage-limit/mid-turn": [
    "A usage limit after a tool has run",
    (s) => toolRun(prompted(s).say("Starting.")).failTurn(STRUCTURED),
  ],
  "usage-limit/throttled": [
    "Short throttling, which is no usage limit: the same process takes the prompt again",
    (s) =>
      prompted(s)
        .failTurn({ code: 429, message: "Rate limit exceeded. Please try again in 20s." })
        .prompt()
        .say("Done.")
        .endTurn(),
  ],
});
