import type { AcpLaunch, LaunchFacts } from "../../host/launch-facts.ts";
import { CLAUDE_ROUTES, SUBSCRIPTION_GAP } from "./routes.ts";

const PROGRAM = "claude-agent-acp";

export const claudeAcp: AcpLaunch = {
  authKinds: ["api_key", "bedrock"],
  keyless: ["bedrock"],
  build: ({ authKind, options, env }) => ({
    argv: [PROGRAM],
    env: { ...env, ...(authKind === "bedrock" && { CLAUDE_CODE_USE_BEDROCK: "1" }) },
    session_meta: { claudeCode: { options } },
    mcp_servers: [],
  }),
  prepare({ env }, { makeFolder, orPinned }): Promise<string[]> {
    if (env.CLAUDE_CONFIG_DIR) makeFolder(env.CLAUDE_CONFIG_DIR);
    return orPinned(PROGRAM);
  },
};

export const claudeLaunch: LaunchFacts = {
  legacyOnly: { oauth: SUBSCRIPTION_GAP },
  acp: claudeAcp,
  routes: CLAUDE_ROUTES,
};
