import type { Cause } from "../classify/result.ts";

/** What the host does about each cause of a break. */
export const RESPONSES: Readonly<Record<Cause, "replace" | "wait" | "spill_over" | "stop">> = {
  api: "replace",
  crash: "replace",
  stalled: "replace",
  rate_limit: "wait",
  usage_limit: "spill_over",
  billing: "spill_over",
  auth: "spill_over",
  context_overflow: "stop",
  invalid_request: "stop",
  empty: "stop",
  unknown: "stop",
};
