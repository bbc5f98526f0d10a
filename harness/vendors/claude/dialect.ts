import type { AcpDialect } from "../../classify/dialect.ts";
import { anyOf, STOP } from "../generic/phrases.ts";

export const claude: AcpDialect = {
  extends: "generic",
  known: {
    recorded: "Failures are errors with a kind. A used-up plan and throttling share the kind rate_limit.",
    reported: "The kinds that no scripted fault produces, seat and group limits, and failures as text with end_turn.",
  },
  errorKindMeta: "errorKind",
  errorKinds: {
    authentication_failed: "auth",
    oauth_org_not_allowed: "auth",
    verification_required: "auth",
    cloud_credential_error: "auth",
    account_on_hold: "billing",
    billing_error: "billing",
    rate_limit: "rate_limit",
    overloaded: "api",
    server_error: "api",
    no_result: "api",
    incomplete_tool_call: "api",
    transport_lost: "crash",
    worker_shutdown: "crash",
    invalid_request: "invalid_request",
    model_not_found: "invalid_request",
    max_output_tokens: "truncated",
  },
  wording: [
    {
      name: "a login that the organisation does not allow",
      signs: [["disabled", "subscription access"]],
      cause: "auth",
      examples: ["Your organization has disabled Claude subscription access"],
    },
    {
      name: "usage that the organisation has not bought",
      signs: ["seat type doesn't include|org is out of usage|usage allocation has been disabled|disabled for your org"],
      cause: "billing",
      examples: ["Your org is out of usage · contact your admin"],
    },
    {
      name: "a model's own limit",
      signs: [["reached your (?:opus|sonnet|haiku|fable)", "limit"]],
      cause: "usage_limit",
      examples: ["You've reached your Opus limit."],
    },
    {
      name: "a model that cannot be had",
      signs: ["issue with the selected model"],
      cause: "invalid_request",
      examples: ["There's an issue with the selected model (small-1)."],
    },
    {
      name: "a stream that lost a part",
      signs: ["content block not found"],
      cause: "api",
      examples: ["API Error: Content block not found"],
    },
    {
      name: "compaction that makes no room",
      signs: ["autocompact is thrashing"],
      cause: "context_overflow",
      examples: ["Autocompact is thrashing: the context refilled"],
    },
    {
      name: "the inner process died",
      signs: ["processtransport is not ready|query closed before"],
      cause: "crash",
      examples: ["ProcessTransport is not ready for writing"],
    },
    {
      name: "an attachment that cannot be sent",
      signs: [["image|pdf", "too large|password protected|not valid|could not process"]],
      cause: "invalid_request",
      examples: ["Image was too large."],
    },
  ],
  vocabulary: ["double", "file"],
  failureNotices: [
    {
      name: "a notice of Claude Code",
      pattern: anyOf(
        /(?:OAuth token \w{1,10}|Not logged in|Invalid API key) [·∙] (?:Please run \/login|Fix external API key)\.?$|You're out of extra usage [·∙] resets /,
        /There's an issue with the selected model \([^\n)]{1,100}\)\. It may |Autocompact is thrashing: the context /,
      ),
      cause: "auth",
      examples: ["Not logged in · Please run /login"],
    },
    {
      name: "an error message of Claude Code",
      pattern: anyOf(
        /(?:Failed to authenticate\. )?API Error: (?:\d{3}|\S)|Invalid API key [·∙]|Please run \/login [·∙]/,
        /Prompt is too long(?:$| [·∙])|(?:Image was|PDF|Request) too large[.(] ?/,
        /Claude (?:AI )?usage limit reached(?:\|\d{10}|\. Your )|Limit reached [·∙] resets /,
        `You're out of extra usage${STOP}`,
      ),
      cause: "api",
      quotable: true,
      examples: ["API Error: Claude Code is unable to go on"],
    },
    {
      name: "a seat without usage",
      pattern:
        "Your (?:seat type doesn't include|org is out of usage|usage allocation has been)|This service is disabled for your org",
      cause: "billing",
      quotable: true,
      examples: ["Your org is out of usage"],
    },
  ],
  rateLimitMeta: "_claude/rateLimit",
  usageMeta: "quota",
};
