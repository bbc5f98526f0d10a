import type { AcpDialect } from "../../classify/dialect.ts";

/** Claude's adapter in front of DeepSeek's Messages endpoint. */
export const deepseek: AcpDialect = {
  extends: "claude",
  known: {
    recorded: "The adapter's wrapping, which is the same as for Claude.",
    reported: "DeepSeek's own wording: an empty balance is HTTP 402, which the adapter gives the kind unknown.",
  },
  errorTextPatterns: [
    {
      name: "DeepSeek's content check",
      pattern: "Content Exists Risk",
      cause: "refused",
      errorsOnly: true,
      examples: ["API Error: 400 Content Exists Risk"],
    },
    {
      name: "a body that DeepSeek cannot read",
      pattern: "Failed to deserialize the JSON body",
      cause: "invalid_request",
      errorsOnly: true,
      examples: ["Failed to deserialize the JSON body into the target type"],
    },
  ],
};
