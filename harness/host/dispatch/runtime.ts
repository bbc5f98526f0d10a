import type { JsonObject } from "../../wire/json.ts";
import type { LaunchFacts } from "../launch-facts.ts";
import { gapFor } from "../routes.ts";

/** The runtime of an account, and why. */
export interface RuntimeChoice {
  runtime: "acp" | "legacy";
  reason: string;
}

/** The runtime switch. What ACP cannot do runs on `legacy`, whatever the `acp_runtime` setting says. */
export function chooseRuntime(
  account: { provider: string; auth_kind: string; features?: JsonObject },
  facts: LaunchFacts | undefined,
  setting: Readonly<Record<string, boolean>>,
): RuntimeChoice {
  const { provider, auth_kind: kind, features = {} } = account;
  const pair = `${provider}:${kind}`;
  const legacy = (reason: string): RuntimeChoice => ({ runtime: "legacy", reason });
  if (facts && Object.hasOwn(facts.legacyOnly, kind))
    return legacy(`${pair} is legacy_only: ${facts.legacyOnly[kind]}`);
  if (!facts?.acp) return legacy(`${provider} has no ACP launch`);
  const gap = gapFor(facts.routes ?? [], features);
  if (gap) return legacy(`${gap.item} is legacy_only: ${gap.how}`);
  const reason = `acp_runtime is ${setting[pair] ?? "unset"} for ${pair}`;
  return setting[pair] === false ? legacy(reason) : { runtime: "acp", reason };
}
