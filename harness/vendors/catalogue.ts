import type { LaunchFacts } from "../host/launch-facts.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import { AGENTS } from "./agents.ts";
import { LAUNCHES } from "./launches.ts";

/** All that is known of one vendor. Each facet has a file of its own, so that a command loads only what it reads. */
export interface VendorRow extends AgentFacts {
  launch: LaunchFacts | undefined;
}

export const CATALOGUE: readonly VendorRow[] = AGENTS.map((agent) => ({ ...agent, launch: LAUNCHES[agent.name] }));

/** The catalogue row of a provider. */
export function rowFor(provider: string): VendorRow | undefined {
  return CATALOGUE.find(({ name }) => name === provider);
}
