import type { LaunchFacts } from "../../host/launch-facts.ts";
import { claudeAcp } from "../claude/launch.ts";
import { CLAUDE_ROUTES } from "../claude/routes.ts";

const ENDPOINT = { ANTHROPIC_BASE_URL: "https://api.deepseek.com/anthropic", ANTHROPIC_MODEL: "deepseek-chat" };

/** DeepSeek runs on Claude's adapter, pointed at its own endpoint. */
export const deepseekLaunch: LaunchFacts = {
  legacyOnly: {},
  acp: {
    authKinds: ["api_key"],
    build: (routed) => claudeAcp.build({ ...routed, authKind: "api_key", env: { ...ENDPOINT, ...routed.env } }),
    prepare: claudeAcp.prepare,
  },
  routes: CLAUDE_ROUTES.filter(({ to, takes }) => to === "option" || takes),
};
