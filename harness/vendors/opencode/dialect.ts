import type { AcpDialect } from "../../classify/dialect.ts";

export const opencode: AcpDialect = {
  extends: "generic",
  known: {
    recorded: "Failures are -32603 with the provider's message and no HTTP status. A cancel may be answered end_turn.",
    reported: "The error names other than ContextOverflowError, and the hosted plans' limits.",
  },
  errorKindMeta: "errorName",
  errorKinds: {
    ContextOverflowError: "context_overflow",
    ProviderAuthError: "auth",
    MessageOutputLengthError: "truncated",
    ContentFilterError: "refused",
  },
};
