import type { LaunchFacts } from "../../dispatch/launch-facts.ts";
import { claudeAcp } from "../claude/launch.ts";
import { CLAUDE_ROUTES } from "../claude/routes.ts";

/** The name that api-docs.deepseek.com gives for the current Flash model, whichever version that is. */
export const DEEPSEEK_MODEL = "deepseek-flash";

const ENDPOINT = { ANTHROPIC_BASE_URL: "https://api.deepseek.com/anthropic", ANTHROPIC_MODEL: DEEPSEEK_MODEL };

/** DeepSeek runs on Claude's adapter, pointed at its own endpoint. */
export const deepseekLaunch: LaunchFacts = {
  legacyOnly: {},
  acp: {
    authKinds: ["api_key"],
    build: (routed) => claudeAcp.build({ ...routed, authKind: "api_key", env: { ...ENDPOINT, ...routed.env } }),
    prepare: claudeAcp.prepare,
  },
  routes: [
    ...CLAUDE_ROUTES.filter(({ to, takes }) => to === "option" || takes),
    {
      item: "model",
      to: "host",
      how: "sets ANTHROPIC_MODEL",
      takes: { feature: "model", shape: "string" },
      variable: "ANTHROPIC_MODEL",
    },
  ],
};
