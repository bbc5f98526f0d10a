import type { FailureNotice, StatusNotice } from "../../classify/dialect.ts";
import { anyOf, STOP } from "./phrases.ts";

const MAKERS =
  "anthropic|claude|opus|sonnet|haiku|openai|chatgpt|codex|google|gemini|vertex|copilot|cursor|openrouter|bedrock|azure|deepseek|qwen|kimi|moonshot|mistral|groq|grok|xai|cerebras|fireworks|minimax|nvidia|ollama|litellm";

/** Failures as agent text that their shape alone does not tell. */
export const FAILURE_NOTICES: FailureNotice[] = [
  {
    name: "a client's exception",
    pattern: `Error: (?:(?:Non)?RetriableError|ActionRequiredError|ConnectError|[ST]): `,
    cause: "api",
    examples: ["Error: RetriableError: [unavailable] PING gave no answer"],
  },
  {
    // The providers' own libraries are left out, because answers about a user's program are full of their exceptions.
    name: "an exception of the agent's gateway library",
    pattern: String.raw`litellm\.\w{1,40}Error: `,
    cause: "api",
    quotable: true,
    examples: ["litellm.APIConnectionError: Error parsing chunk"],
  },
  {
    name: "an error with advice to resend",
    pattern: anyOf(
      /Ran into this error: [\s\S]{1,1000}\n\nPlease retry if you think/,
      /\b[\w ]{1,30}: [\s\S]{1,1000}\n\nPlease resend your message to try again/,
    ),
    cause: "api",
    examples: ["Ran into this error: no route.\n\nPlease retry if you think this is a transient or recoverable error."],
  },
  {
    name: "a model call that was given up",
    pattern: anyOf(
      /(?:API call|API|Retry) failed after \w{1,5} (?:retries|attempts)|Failed to get response from the AI model|Model call failed(?:$|[.:])/,
      /Ran into this error(?: trying to compact)?: |\w{1,20} is having trouble responding right now:|Error interacting with language model\n|Error: (?:Connection error|Request timed out)\.$/,
    ),
    cause: "api",
    quotable: true,
    examples: ["Error: Model call failed", "API call failed after 3 retries: no answer"],
  },
  {
    name: "a usage limit notice",
    pattern: anyOf(
      String.raw`You(?:'ve| have) (?:hit|reached) your (?:(?:org|team|workspace)'s )?(?:[\w.-]{1,12} ){0,3}limit${STOP}`,
      /\b(?:[\w-]{1,12} ){0,3}limit reached(?:\|\d{10}| [·∙] |\W{1,3}resets |\. Your )|The usage limit has been reached/,
    ),
    cause: "usage_limit",
    quotable: true,
    examples: ["You've reached your weekly usage limit.", "Daily limit reached · resets in 4h"],
  },
  {
    name: "a billing notice",
    pattern: `(?:Your )?credit balance is too low(?:$|[.!]| to access)|(?:Upgrade your plan|Add a payment method) to continue$`,
    cause: "billing",
    quotable: true,
    examples: ["Credit balance is too low"],
  },
  {
    name: "a sign-in notice",
    pattern: String.raw`API key not valid\. Please|Incorrect API key provided|Please sign in to continue$`,
    cause: "auth",
    quotable: true,
    examples: ["Please sign in to continue"],
  },
  {
    name: "a call to a provider",
    pattern: String.raw`(?:${MAKERS}) (?:api|http|stream|request|error)\b|Error (?:calling|from) (?:${MAKERS})\b`,
    cause: "unknown",
    quotable: true,
    examples: ["OpenAI error: the step did not finish"],
  },
];

export const STATUS_NOTICES: StatusNotice[] = [
  {
    name: "a retry notice",
    pattern: String.raw`(?:Retrying \(attempt \d{1,3}/\d{1,3}, waiting \d{1,5}s\)|Info: [^\n]{1,200}?Retrying)\.\.\.`,
    cause: "api",
    examples: ["Retrying (attempt 2/3, waiting 4s)...", "Info: The call failed. Retrying..."],
  },
  {
    name: "an API error that is being retried",
    pattern: String.raw`API Error \([^\n]{1,500}\) · Retrying in \d{1,4} seconds?… \(attempt \d{1,3}/\d{1,3}\)`,
    cause: "api",
    examples: ["API Error (Request timed out.) · Retrying in 4 seconds… (attempt 3/10)"],
  },
];
