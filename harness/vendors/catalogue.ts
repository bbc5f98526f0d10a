import type { AdapterRow } from "../adapters/row.ts";
import type { AcpDialect } from "../dialect/dialect.ts";
import type { LaunchFacts } from "../host/launch-facts.ts";
import type { AgentFacts } from "../recording/volatile.ts";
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

export const CATALOGUE: readonly VendorRow[] = AGENTS.map((agent) => ({
  ...agent,
  dialect: dialectFor(agent.name),
  adapter: ADAPTERS.find(({ name }) => name === agent.name),
  launch: LAUNCHES[agent.name],
}));

/** The catalogue row of a provider. */
export function rowFor(provider: string): VendorRow | undefined {
  return CATALOGUE.find(({ name }) => name === provider);
}
