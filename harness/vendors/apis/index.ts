import type { ModelApi } from "../../model-api/api.ts";
import { anthropicMessages } from "./anthropic.ts";
import { deepseekMessages } from "./deepseek.ts";
import { gemini } from "./gemini.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";

/** Every API that the scripted model speaks. The first whose path matches answers, so a variant precedes its base. */
export const MODEL_APIS: readonly ModelApi[] = [
  deepseekMessages,
  anthropicMessages,
  openaiResponses,
  openaiChat,
  gemini,
];

/** The variables that point each vendor's official SDK at the scripted model. */
export function baseUrlVariables(url: string): Record<string, string> {
  return { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, GOOGLE_GEMINI_BASE_URL: url };
}
