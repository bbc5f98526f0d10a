import type { KeyRules } from "../host/keys.ts";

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
};
