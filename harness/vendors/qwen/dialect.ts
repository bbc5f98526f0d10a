import type { AcpDialect } from "../../classify/dialect.ts";

export const qwen: AcpDialect = {
  extends: "generic",
  known: {
    recorded: "The API's message is in data.details. Nearly every 429 becomes one sentence, whatever its cause.",
    reported: "The wording of Qwen's login and of Alibaba's API.",
  },
  errorTextPatterns: [
    {
      name: "an empty answer",
      pattern: "stream ended with empty response",
      cause: "empty",
      errorsOnly: true,
      examples: ["Model stream ended with empty response text."],
    },
    {
      name: "a login that has ended",
      pattern: "OAuth[^\\n.]{0,30}(?:discontinued|expired|timed out)|device (?:authorization|code)",
      cause: "auth",
      errorsOnly: true,
      examples: ["Qwen OAuth authentication timed out"],
    },
  ],
  usageMeta: "usage",
};
