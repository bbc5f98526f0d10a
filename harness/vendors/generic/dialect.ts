import type { AcpDialect } from "../../dialect/dialect.ts";

export const generic: AcpDialect = {
  errorCodes: {
    400: "invalid_request",
    401: "auth",
    402: "billing",
    403: "auth",
    429: "rate_limit",
    500: "api",
    503: "api",
    529: "api",
  },
  errorTextPatterns: [
    { pattern: "API key not valid", cause: "auth" },
    { pattern: "usage limit|hit your .{0,20}limit", cause: "usage_limit", errorsOnly: true },
    { pattern: "rate.limit", cause: "rate_limit", errorsOnly: true },
  ],
};
