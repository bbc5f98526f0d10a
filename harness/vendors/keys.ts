import type { KeyRules } from "../dispatch/keys.ts";

/** A name that ends in `_` stands for every variable that starts so. */
const FAMILIES = [
  ...["ANTHROPIC_", "CLAUDE_", "CLAUDECODE", "OPENAI_", "CHATGPT_", "CODEX_", "DEEPSEEK_", "GEMINI_", "ANTIGRAVITY_"],
  ...["DASHSCOPE_", "QWEN_", "OPENCODE_", "OPENROUTER_", "GROQ_", "MISTRAL_", "XAI_"],
  // Codex's adapter reads these two, which have no prefix.
  ...["MODEL_PROVIDER", "DEFAULT_AUTH_REQUEST"],
  // Of a cloud's variables only these, because the rest tell the agent's tools which region, project or emulator to use.
  ...["AWS_ACCESS_KEY_ID", "AWS_SECURITY_TOKEN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_"],
  ...["BEDROCK_", "AWS_BEDROCK_", "AWS_ENDPOINT_URL_BEDROCK", "AWS_ENDPOINT_URL_BEDROCK_", "AZURE_OPENAI_"],
  ...[
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_GENAI_",
    "GOOGLE_GEMINI_",
    "GOOGLE_VERTEX_",
    "VERTEX_",
    "CLOUD_ML_REGION",
  ],
];

/** Limits, logs, the program to start, and switches that turn something off. */
const HARMLESS = [
  "CLAUDE_AGENT_LOGS",
  "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR",
  "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
  "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS",
  "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS",
  "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK",
  "CLAUDE_CODE_DISABLE_REFUSAL_RETRY",
  "CLAUDE_CODE_EXECUTABLE",
  "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
  "CLAUDE_CODE_MAX_RETRIES",
  "CLAUDE_CODE_SHELL",
  "CLAUDE_CODE_SHELL_PREFIX",
  "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB",
  "CLAUDE_CODE_TMPDIR",
  "CODEX_CA_CERTIFICATE",
  "CODEX_PATH",
];

/** The keys of every model provider. An agent is kept from all of them, and not only from its own vendor's. */
export const MODEL_KEYS: KeyRules = {
  variables: [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "CLAUDE_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "OPENAI_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "CODEX_API_KEY",
    "CODEX_ACCESS_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "DEEPSEEK_API_KEY",
    "DASHSCOPE_API_KEY",
    "QWEN_API_KEY",
    "OPENCODE_API_KEY",
    "OPENROUTER_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "XAI_API_KEY",
  ],
  // The look-ahead wants a digit, which tells a key from a long name such as sk-learn-feature-selection.
  shape:
    /(?<![A-Za-z\d])(?:sk-(?:ant|proj|or|svcacct)-[\w-]{4}|(?:sk-|xai-|gsk_)(?=[\w-]{0,60}\d)\w{20}|AIza[\w-]{20}|ya29\.[\w-]{20})/,
  families: new RegExp(`^(?:${FAMILIES.map((name) => (name.endsWith("_") ? name : `${name}$`)).join("|")})`, "i"),
  harmless: HARMLESS,
};
