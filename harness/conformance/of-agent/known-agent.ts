import type { ProcessTree } from "../../live/process-tree.ts";
import type { ProtocolVersion } from "../../protocol/versions.ts";
import type { Entry } from "../../wire/entry.ts";
import type { Launcher } from "./launcher.ts";
import type { Feature } from "./requests.ts";
import type { Survey, SurveyStep } from "./steps.ts";

export interface AgentSettings {
  launcher: Launcher;
  timeoutMs: number;
  authMethod?: string | undefined;
}

/** What a conversation knows of the agent under test. */
export interface KnownAgent extends Readonly<AgentSettings> {
  readonly survey: Survey;
  readonly version: ProtocolVersion;
  readonly workspace: string;
  readonly entries: Entry[];
  readonly tree: ProcessTree;
  /** Skips the check unless the agent advertises the feature. */
  offers(feature: Feature): void;
  /** Skips the check if the agent could not get through `step` in a plain conversation. */
  needs(step: SurveyStep): void;
  /** Whether the last turn failed for a cause outside the agent. */
  providerFailed(): boolean;
}
