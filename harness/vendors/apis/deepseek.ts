import type { ModelApi } from "../../model-api/api.ts";
import { anthropicMessages } from "./anthropic.ts";
import { openaiError } from "./openai-faults.ts";

/** DeepSeek's endpoint for Anthropic's clients, which keeps DeepSeek's own statuses and wording. */
export const deepseekMessages: ModelApi = {
  ...anthropicMessages,
  name: "DeepSeek Messages",
  path: /\/anthropic\/v1\/messages$/,
  faults: {
    ...anthropicMessages.faults,
    rate_limit: openaiError(429, { type: "rate_limit_error", message: "Rate Limit Reached" }),
    billing: openaiError(402, { type: "unknown_error", message: "Insufficient Balance" }),
    bad_key: openaiError(401, {
      type: "authentication_error",
      message: "Authentication Fails, Your api key is invalid",
    }),
    server_error: openaiError(500, { type: "internal_error", message: "Server Error" }),
    overload: openaiError(503, { type: "service_unavailable_error", message: "Server Overloaded" }),
    context_overflow: openaiError(400, {
      message:
        "This model's maximum context length is 131072 tokens. However, you requested 150000 tokens. Please reduce the length of the messages or completion.",
    }),
  },
};
