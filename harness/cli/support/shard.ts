import { UsageError } from "./command.ts";

export const SHARD_OPTION = { value: "I/N", help: "Run only the I-th of N parts, for a CI matrix" } as const;

/** The items of the shard that `--shard` names. They are dealt out in turn, so neighbours of like cost spread evenly. */
export function shardOf<Item>(items: readonly Item[], flag = "1/1"): Item[] {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(flag)?.map(Number) ?? [];
  if (index < 1 || index > count) {
    throw new UsageError(`--shard takes I/N with I from 1 to N, such as 2/4; not ${JSON.stringify(flag)}.`);
  }
  return items.filter((_, position) => position % count === index - 1);
}
