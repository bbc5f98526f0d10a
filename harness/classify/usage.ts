import { asString, isObject, type Json, type JsonObject } from "../wire/json.ts";
import type { ModelUsage } from "./result.ts";

type Count = Exclude<keyof ModelUsage, "model">;

/** The protocol's name for each count, by its spellings in lower case with no underscores. */
const COUNTS: ReadonlyMap<string, Count> = new Map([
  ["inputtokens", "inputTokens"],
  ["outputtokens", "outputTokens"],
  ["thoughttokens", "thoughtTokens"],
  ["reasoningoutputtokens", "thoughtTokens"],
  ["cachedreadtokens", "cachedReadTokens"],
  ["cachedinputtokens", "cachedReadTokens"],
  ["cachereadinputtokens", "cachedReadTokens"],
  ["cachedwritetokens", "cachedWriteTokens"],
  ["cachewriteinputtokens", "cachedWriteTokens"],
  ["cachecreationinputtokens", "cachedWriteTokens"],
  ["totaltokens", "totalTokens"],
]);

/** Reads token counts from one object, a list of objects that name their `model`, or a map from model to counts. */
export function usageIn(value: Json | undefined, model?: string): ModelUsage[] {
  if (Array.isArray(value)) return value.flatMap((item) => usageIn(item));
  if (!isObject(value)) return [];
  const named = asString(value.model) ?? model;
  const counts = countsIn(value);
  if (Object.keys(counts).length > 0) return [{ ...(named !== undefined && { model: named }), ...counts }];
  const list = Object.values(value).find(Array.isArray);
  return list ? usageIn(list) : Object.entries(value).flatMap(([key, child]) => usageIn(child, named ?? key));
}

/** The sum of two reports, for each model. */
export function addUsage(earlier: ModelUsage[], later: ModelUsage[]): ModelUsage[] {
  const sums = new Map<string | undefined, ModelUsage>();
  for (const usage of [...earlier, ...later]) {
    const sum = { ...sums.get(usage.model), ...usage };
    for (const count of COUNTS.values()) {
      if (usage[count] !== undefined) sum[count] = usage[count] + (sums.get(usage.model)?.[count] ?? 0);
    }
    sums.set(usage.model, sum);
  }
  return [...sums.values()];
}

function countsIn(value: JsonObject): ModelUsage {
  const counts: ModelUsage = {};
  for (const [key, number] of Object.entries(value)) {
    const count = COUNTS.get(key.replaceAll("_", "").toLowerCase());
    if (count && typeof number === "number") counts[count] = number;
  }
  return counts;
}
