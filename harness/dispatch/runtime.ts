import { diffChars } from "diff";
import { InputError } from "../wire/input-error.ts";
import type { JsonObject } from "../wire/json.ts";
import type { LaunchFacts, Rows } from "./launch-facts.ts";
import { gapFor } from "./routes.ts";
import type { Task } from "./task.ts";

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

/** Refuses a misspelt key of `acp_runtime`, which would leave its pair unset and so on `acp`. */
export function checkSetting({ acp_runtime, accounts }: Task, rows: Rows, file: string): void {
  for (const key of Object.keys(acp_runtime ?? {})) {
    const [provider = "", kind = ""] = key.split(":");
    const refusal = (cause: string): InputError =>
      new InputError(`acp_runtime has ${JSON.stringify(key)}, but ${cause}`, { file });
    const own = accounts.filter((account) => account.provider === provider);
    const facts = rows(provider).launch;
    if (facts?.acp) {
      const kinds = new Set([
        ...facts.acp.authKinds,
        ...Object.keys(facts.legacyOnly),
        ...own.map((account) => account.auth_kind),
      ]);
      if (!kinds.has(kind)) throw refusal(`${provider} has no such auth kind. Use one of: ${[...kinds].join(", ")}.`);
    } else if (own.length === 0) {
      // Any name may be a provider with a plain command, so only a near miss is known to be a mistake.
      const meant = accounts.find(
        (account) => rows(account.provider).launch?.acp && isNear(provider, account.provider),
      );
      if (meant) throw refusal(`there is no such provider. Did you mean ${meant.provider}?`);
    }
  }
}

function isNear(one: string, other: string): boolean {
  return diffChars(one.toLowerCase(), other, { maxEditLength: 2 }) !== undefined;
}
