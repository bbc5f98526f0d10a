import type { SessionConfigOption } from "@agentclientprotocol/sdk";
import { configOptionsIn, selectOption, updateMessage } from "../harness/protocol/agent-messages.ts";
import type { ScriptBuilder } from "../harness/replay/script/builder.ts";
import { inBothVersions } from "./built-in.ts";
import { API_ERROR, replaced, withModes } from "./parts.ts";

function select(id: string, category: string, values: string[], currentValue = "default"): SessionConfigOption {
  const options = values.map((value) => ({ value, name: value }));
  return selectOption(id, category, currentValue, options) as SessionConfigOption;
}

const VALUES = ["default", "auto", "plan"];
const MODES = withModes("default", "autoEdit", "plan");
const OPTION = { configOptions: [select("permission-mode", "mode", VALUES)] };
const SEVERAL = {
  ...withModes("default", "auto"),
  configOptions: [
    select("model", "model", ["default", "auto"]),
    select("approval", "mode", VALUES),
    select("mode", "mode", VALUES),
  ],
};

const answer = (s: ScriptBuilder): ScriptBuilder => s.prompt().say("Done.").endTurn();

export const MODE_SCRIPTS = inBothVersions({
  "modes/only-modes": [
    "Offers only modes, and expects the pick autoEdit",
    (s) => answer(s.initialize().newSession(MODES).setMode("autoEdit")),
  ],
  "modes/option": [
    "Offers the option permission-mode, and expects the pick auto",
    (s) => answer(s.initialize().newSession(OPTION).setMode("auto")),
  ],
  "modes/first-option": [
    "Offers modes and two mode options, and expects auto on the first option",
    (s) => answer(s.initialize().newSession(SEVERAL).setMode("auto")),
  ],
  "modes/not-offered": [
    "Offers no mode yolo, and expects no prompt after that pick",
    (s) => s.initialize().newSession(OPTION),
  ],
  "modes/not-applied": [
    "Stays in default after the pick auto, and expects no prompt",
    (s) => s.initialize().newSession(OPTION).setOption("permission-mode", "auto", "default"),
  ],
  "modes/own-change": [
    "Takes the pick autoEdit, and then goes into plan by itself",
    (s) => {
      s.initialize().newSession(MODES).setMode("autoEdit").prompt();
      const configOptions = [select("mode", "mode", ["default", "autoEdit", "plan"], "plan")];
      const update =
        s.protocol === 1
          ? { sessionUpdate: "current_mode_update", currentModeId: "plan" }
          : { sessionUpdate: "config_option_update", configOptions: configOptionsIn(2, configOptions) };
      s.step({ agent: updateMessage(s.sessionId, update) });
      s.say("Planning.").endTurn();
    },
  ],
  "modes/after-resume": [
    "Is resumed in default, and expects the pick auto again",
    (s) => answer(s.initialize().resumeSession(OPTION).setMode("auto")),
  ],
  "modes/after-replacement": [
    "Fails with an API error, and expects the pick auto again in its replacement",
    (s) => {
      s.initialize().newSession(OPTION).setMode("auto").prompt().failTurn(API_ERROR);
      answer(replaced(s, OPTION).setMode("auto"));
    },
  ],
});
