import type { FailureNotice, StatusNotice } from "../../classify/dialect.ts";
import { anyOf, PLAN, STOP, THEN_ADVICE } from "./phrases.ts";

const API_FAULT = anyOf(
  /[45]\d\d\b|\{|got status|exception |overloaded|terminated|repeated \d|premature close|fetch failed|unable to |(?:usage credits|extra usage) /,
  /(?:request|response|connection|stream|server) (?:was |is )?(?:error|timed out|(?:idle |setup )?timeout|rejected|aborted|failed|closed|lost|reset|refused|stalled|ended|interrupted|too large|temporarily)/,
  /internal (?:server )?error|rate limit (?:reached|exceeded)|cannot read properties|could not (?:load|connect|resolve)/,
);

/** What adapters put around a failure that they report as text. A model has no reason to end its answer with these. */
const FRAMES: FailureNotice[] = [
  {
    name: "a client's exception",
    pattern: anyOf(
      /Error: (?:(?:Non)?RetriableError|ActionRequiredError|ConnectError|[ST]): |Error: [A-Z]: \[[a-z_]{4,20}\]/,
      /(?:Error|[45]\d\d):? [^\n]{1,400}\(Request ID: [\w:-]{8,60}\)(?:$|\n)/,
    ),
    cause: "api",
    examples: ["Error: RetriableError: [unavailable] PING gave no answer"],
  },
  {
    name: "a model call that was given up",
    pattern: anyOf(
      /Error: (?:\(\w{1,12}\) )?(?:Execution failed: (?:\w{0,20}Error|[45]\d\d |You|Sorry|Quota|Missing|No model|Request|Connection|fetch|Failed to)|Model call failed(?:$|[:.]))/,
      /(?:Execution|Model call) failed: (?:[45]\d\d [a-z]|\{|CAPIError)|(?:Error|Execution failed): Failed to get response from the AI model/,
      /(?:API call|API|Retry) failed after \w{1,5} (?:retries|attempts)(?:[:.] | — )|LLM provider error: /,
    ),
    cause: "api",
    examples: ["Error: Model call failed", "API call failed after 3 retries: no answer"],
  },
  {
    name: "an error with advice to resend",
    pattern: anyOf(
      /Ran into this error: [\s\S]{1,1000}\n\nPlease retry if you think|[\w ]{1,30}: [\s\S]{1,1000}\n\nPlease resend your message to try again/,
      /Ran into this error(?: trying to compact: |: (?:Request failed|Server error|Rate limit exceeded|Context length exceeded|(?:Authentication|Execution|Network|Usage data) error): )/,
      /Unable to continue: Context limit still exceeded|Error: Context length exceeds limits even after|Please add credits to your account, then resend/,
    ),
    cause: "api",
    examples: ["Ran into this error: no route.\n\nPlease retry if you think this is a transient or recoverable error."],
  },
];

/** The providers' own words, which some agents pass on as text. */
const PROVIDER_WORDS: FailureNotice[] = [
  {
    name: "an API error",
    pattern: anyOf(
      String.raw`API Error(?: \([^\n]{1,60}\))?: ${API_FAULT}`,
      /(?:\w{1,12} ){0,3}API error \([45]\d\d\): [{[]/,
      /(?:(?:Cloud Code Assist|Antigravity|(?:Azure )?OpenAI|OpenRouter|Anthropic|Gemini|Mistral) )?API error \([45]\d\d\): /,
      /(?:[45]\d\d )?\{"type": ?"error", ?"error": ?\{[^\n]{1,1000}"request_id"/,
      /litellm\.\w{1,30}Error: |AI_(?:APICall|Retry)Error: /,
      /(?:Error:? )?(?:Error code: )?[45]\d\d(?::| -)? \{["'](?:error["']: ?\{|type["']: ?["']error)|(?:Error:?|HTTP) [45]\d\d:? \{"/,
      /\{"type": ?"error", ?"status": ?[45]\d\d\b|(?:HTTP \d{3}: )?Error from provider \(/,
      /Error: (?:Connection error|Request timed out|fetch failed|Provider returned error)\.?$/,
    ),
    cause: "api",
    examples: ["API Error: 503 upstream gave up"],
  },
  {
    name: "a usage limit notice",
    pattern: anyOf(
      String.raw`(?:Sorry, )?You(?:'ve| have) (?:hit|reached|exceeded|exhausted) your (?:\w{1,12} ){0,2}${PLAN} (?:\w{1,10} )?(?:limits?|quota|allowance)(?: (?:for|on) (?:this|the current) (?:model|period|month|billing cycle)| for [a-z]{1,12}-[\w.-]{1,30})?${THEN_ADVICE}`,
      /You(?:'ve| have) hit your (?:usage limit Get \w{1,12} Pro|limit for \w{1,12} messages\. Limits? will reset)/,
      /Quota exceeded\. Upgrade to increase|Usage limit reached for \S{1,60}\s{1,2}Access resets/,
      /You've (?:hit|reached) your (?:[\w.]{1,10} ){0,2}limit [·∙]/,
      /You have (?:exhausted your (?:daily )?(?:capacity|quota) on this model|reached your (?:current quota for this period|specified (?:workspace )?API usage limits))/,
      String.raw`(?:[\w-]{1,12} ){0,2}${PLAN} limit reached(?:\|\d{10}| [·∙] |[.\n]\s{0,2}(?:You(?:r| have)|Resets|Try again|Upgrade) )`,
      /(?:\w{1,12} ){0,2}limit reached [·∙] resets /,
      /The usage limit has been reached(?:$|\.)/,
    ),
    cause: "usage_limit",
    examples: ["You've reached your weekly usage limit.", "Daily limit reached. Resets in 4h."],
  },
  {
    name: "a rate limit notice",
    pattern: anyOf(
      /(?:API )?Rate limit (?:exceeded|reached)[.:] (?:Please )?(?:try again|(?:retry|wait)(?:$|[.!]| (?:later|shortly|a |and |before |(?:in |after |for )?\d)))/,
      /Rate limit reached for \S{1,60} (?:in organization|on (?:requests|tokens) per)/,
      /Sorry, you(?:'ve| have) (?:hit a rate limit that|been rate.limited\.|exceeded your)/,
      /Resource (?:has been )?exhausted(?: \(e\.g\. check quota\)|\. Please try again later)/,
    ),
    cause: "rate_limit",
    examples: ["Rate limit reached. Please wait a moment."],
  },
  {
    name: "a billing notice",
    pattern: anyOf(
      `(?:Your )?credit balance is too low(?:${STOP}| to access)`,
      /(?:You exceeded your current quota, please|Quota exceeded\.) check your plan and billing/,
      /(?:Upgrade your plan|Add a payment method) to continue$/,
      /(?:Error:? )?40[12]:? Insufficient Balance$|Insufficient balance\. Manage your billing/,
      String.raw`(?:You(?:'re|'ve| are| have)|Your (?:workspace|account) (?:is|has)) (?:run )?out of (?:\w{1,10} )?credits${THEN_ADVICE}`,
    ),
    cause: "billing",
    examples: ["You have run out of credits. Please add more."],
  },
  {
    name: "a sign-in notice",
    pattern: anyOf(
      /API key (?:not valid|expired)\. Please (?:pass|renew)|Incorrect API key provided: \S/,
      /[\w .]{1,60} [·∙] Please run \/login|Please sign in to continue$/,
    ),
    cause: "auth",
    examples: ["Not logged in · Please run /login"],
  },
];

/** Failures as agent text. */
export const FAILURE_NOTICES: FailureNotice[] = [
  ...FRAMES,
  ...PROVIDER_WORDS.map((notice) => ({ ...notice, quotable: true })),
];

export const STATUS_NOTICES: StatusNotice[] = [
  {
    name: "a retry notice",
    pattern: String.raw`Retrying \(attempt \d{1,3}/\d{1,3}, waiting \d{1,5}s\)\.\.\.`,
    cause: "api",
    examples: ["Retrying (attempt 2/3, waiting 4s)..."],
  },
  {
    name: "an API error that is being retried",
    pattern: String.raw`API Error \([^\n]{1,500}\) · Retrying in \d{1,4} seconds?… \(attempt \d{1,3}/\d{1,3}\)`,
    cause: "api",
    examples: ["API Error (Request timed out.) · Retrying in 4 seconds… (attempt 3/10)"],
  },
];
