import type { LaunchFacts } from "../../dispatch/launch-facts.ts";

const PROGRAM = "codex-acp";
const PROVIDER = "model_providers.key_command";

// The adapter demands a login unless the config file itself names another provider, so each attempt gets a home with
// such a file. That also keeps the user's own login out of its reach. A shell snapshot would write the whole
// environment, with its secrets, into that home.
const CONFIG = `model_provider = "key_command"

[${PROVIDER}]
name = "OpenAI API key"
base_url = "https://api.openai.com/v1"
wire_api = "responses"

[features]
shell_snapshot = false
`;

/** An option here is a path in `CODEX_CONFIG`, which the adapter lays over the config file. */
export const codexLaunch: LaunchFacts = {
  legacyOnly: { oauth: "a ChatGPT login is a model key that only Codex's own command may hold" },
  acp: {
    authKinds: ["api_key"],
    build: ({ folder, options }) => ({
      argv: [PROGRAM],
      env: { CODEX_HOME: `${folder}/codex`, CODEX_CONFIG: JSON.stringify(options) },
      session_meta: {},
      mcp_servers: [],
    }),
    prepare({ env }, { makeFolder, orPinned }): Promise<string[]> {
      if (env.CODEX_HOME) makeFolder(env.CODEX_HOME, { "config.toml": CONFIG });
      return orPinned(PROGRAM);
    },
  },
  routes: [
    {
      item: "key command",
      to: "option",
      how: `${PROVIDER}.auth`,
      takes: { task: "key_command" },
      as: (line) => ({ command: "sh", args: ["-c", line] }),
    },
    { item: "charter", to: "option", how: "developer_instructions", takes: { task: "charter" } },
    { item: "model", to: "option", how: "model", takes: { feature: "model", shape: "string" } },
    { item: "endpoint", to: "option", how: `${PROVIDER}.base_url`, takes: { feature: "base_url", shape: "string" } },
  ],
};
