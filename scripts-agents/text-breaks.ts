import { inBothVersions } from "./built-in.ts";
import { prompted, replaced } from "./parts.ts";

// Every turn here ends with `end_turn`. Only the words tell a failure from an answer.
export const TEXT_BREAK_SCRIPTS = inBothVersions({
  "text-break/bad-key": [
    "A bad key, told as text in several chunks",
    (s) => prompted(s).say("API key n", "ot valid. Please pass ", "a valid API key.").endTurn(),
  ],
  "text-break/after-output": [
    "A usage limit, told as text after real output",
    (s) =>
      prompted(s)
        .say("The first file is done.\n\n", "You've hit your usage limit. Try again at 2099-01-06T05:00:00Z.")
        .endTurn(),
  ],
  "text-break/api-error": [
    "An API error, told as text; a replacement resumes the session",
    (s) => replaced(prompted(s).say("API Error: 500 Internal server error").endTurn()).prompt().say("Done.").endTurn(),
  ],
  "text-break/empty": ["Ends its turn with nothing said or done", (s) => prompted(s).endTurn()],
  "text-break/quoted": [
    "An ordinary answer that quotes an error, and is no break",
    (s) => prompted(s).say('The log says "API key not valid", so the staging key needs to be rotated.').endTurn(),
  ],
});
