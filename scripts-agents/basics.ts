import { inBothVersions } from "./built-in.ts";
import { prompted } from "./parts.ts";

const FORM = {
  mode: "form",
  message: "Which colour?",
  requestedSchema: {
    type: "object",
    properties: { colour: { type: "string", enum: ["red", "blue"] } },
    required: ["colour"],
  },
};

export const BASICS = inBothVersions({
  hello: ["Answers any prompt", (s) => prompted(s).say("Hello", " from a script.").endTurn()],
  "question/permission": [
    "Asks before a tool call, and expects to be allowed",
    (s) =>
      prompted(s)
        .think("The tests should run first.")
        .toolCall({ title: "npm test", kind: "execute" })
        .permission("allow")
        .toolUpdate({ status: "completed" })
        .say("The tests pass.")
        .endTurn(),
  ],
  "question/form": [
    "Asks for a colour, and expects colour=blue",
    (s) =>
      prompted(s)
        .request<string>("elicitation/create", { sessionId: s.sessionId, ...FORM })
        .expectReply({ action: "accept", content: { colour: "blue" } })
        .say("Blue it is.")
        .endTurn(),
  ],
  cancel: ["Starts an answer, and waits for a cancel", (s) => prompted(s).say("Working").cancel().endTurn("cancelled")],
});
