import type { AcpDialect } from "../classify/dialect.ts";
import type { LaunchFacts } from "../dispatch/launch-facts.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import type { AdapterRow } from "../vendor-run/row.ts";
import { ADAPTERS } from "./adapters.ts";
import { AGENTS } from "./agents.ts";
import { dialectFor } from "./dialects.ts";
import { LAUNCHES } from "./launches.ts";

/** All that is known of one vendor. Each facet has a file of its own, so that a command loads only what it reads. */
export interface VendorRow extends AgentFacts {
  dialect: AcpDialect;
  adapter: AdapterRow | undefined;
  launch: LaunchFacts | undefined;
}

// A vendor that runs on another's adapter has no agent name of its own.
const NAMES = new Set([...ADAPTERS, ...AGENTS].map(({ name }) => name));

export const CATALOGUE: readonly VendorRow[] = [...NAMES].map((name) => ({
  ...(AGENTS.find((agent) => agent.name === name) ?? { name, agentNames: [], volatile: [] }),
  dialect: dialectFor(name),
  adapter: ADAPTERS.find((adapter) => adapter.name === name),
  launch: LAUNCHES[name],
}));

/** The catalogue row of a provider. */
export function rowFor(provider: string): VendorRow | undefined {
  return CATALOGUE.find(({ name }) => name === provider);
}
