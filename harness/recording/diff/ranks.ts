import { INFO_KEYS } from "../../protocol/versions.ts";
import { asObject } from "../../wire/json.ts";
import type { FieldChange } from "./fields.ts";
import type { DiffItem } from "./items.ts";

/** The kinds of difference, from the one that is likeliest to break a host to the one that is least so. */
export const RANKS = ["outcomes", "capabilities", "modes", "errors", "messages", "wording"] as const;

export type Rank = (typeof RANKS)[number];

const PROSE = /^\.(?:text|title|description|message|name|label|hint|details?|stderr)$/;
const MODE_TOPIC = /^(?:session\/set_(?:mode|config_option)|current_mode_update|config_option_update)$/;
const MODE_FIELD = /^\.(?:modes|configOptions)$/;

export function rankOf({ topic, value }: DiffItem, { path, before, after }: FieldChange): Rank {
  const [, field = ""] = path;
  const last = path.at(-1) ?? "";
  if (topic === "exit" || last === ".stopReason") return "outcomes";
  const isProse = PROSE.test(last) && (typeof before === "string" || typeof after === "string");
  if (isProse || topic === "stderr" || (topic === "initialize" && INFO_KEYS.includes(field.slice(1)))) return "wording";
  if (path[0] === ".error" || value.error !== undefined || asObject(before).error !== undefined) return "errors";
  if (topic === "initialize") return "capabilities";
  return MODE_TOPIC.test(topic) || MODE_FIELD.test(field) ? "modes" : "messages";
}
