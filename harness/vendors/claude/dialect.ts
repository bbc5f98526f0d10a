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
  errorTextPatterns: [
    {
      name: "usage that the organisation has not bought",
      pattern: anyOf(
        /Your (?:seat type doesn't include (?:extra )?usage|org is out of usage|usage allocation has been disabled)/,
        /This service is disabled for your org/,
      ),
      cause: "billing",
      examples: ["Your org is out of usage · contact your admin"],
    },
    {
      name: "a model's own limit",
      pattern: String.raw`You've reached your (?:Opus|Sonnet|Haiku|Fable)[\w. ]{0,12} limit`,
      cause: "usage_limit",
      examples: ["You've reached your Opus limit."],
    },
    {
      name: "the inner process died",
      pattern:
        "process (?:exited (?:with code|unexpectedly)|terminated by signal)|ProcessTransport is not ready|Query closed before",
      cause: "crash",
      errorsOnly: true,
      examples: ["Claude Code process exited with code 137"],
    },
    {
      name: "an attachment that cannot be sent",
      pattern: String.raw`(?:image|PDF)(?: \w{1,8}){0,2} (?:too large|password protected|not valid)|Could not process image`,
      cause: "invalid_request",
      errorsOnly: true,
      examples: ["Image was too large."],
    },
  ],
  failureNotices: [
    {
      name: "the command line's own error",
      pattern: anyOf(
        /API Error: (?:Claude(?:'s response| Code is unable)|The (?:model has reached|socket connection)|[\w. ]{1,20}'s safeguards)/,
        /Failed to authenticate\. API Error|Invalid API key [·∙] (?:Please|Fix external API key$)|Please run \/login [·∙]/,
        /Prompt is too long(?:$| [·∙])|Context limit reached [·∙]/,
        `You're out of extra usage${STOP}`,
        /There's an issue with the selected model \([^\n)]{1,100}\)\. /,
      ),
      cause: "api",
      quotable: true,
      examples: ["API Error: Claude Code is unable to go on"],
    },
  ],
  rateLimitMeta: "_claude/rateLimit",
  usageMeta: "quota",
};
