import type { AcpLaunch, LaunchFacts } from "../../dispatch/launch-facts.ts";
import { CLAUDE_ROUTES, SUBSCRIPTION_GAP } from "./routes.ts";

const PROGRAM = "claude-agent-acp";

export const claudeAcp: AcpLaunch = {
  authKinds: ["api_key", "bedrock"],
  keyless: ["bedrock"],
  // These name where a role's credentials are fetched from.
  inherits: {
    bedrock: [
      "AWS_WEB_IDENTITY_TOKEN_FILE",
      "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
      "AWS_CONTAINER_CREDENTIALS_FULL_URI",
      "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    ],
  },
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
