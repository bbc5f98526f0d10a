import type { Recording } from "../harness/recording/format.ts";
import { ANTIGRAVITY } from "./antigravity/index.ts";

/** A scripted agent that ships with the package, and runs as `acp-replay agent NAME`. */
export interface BuiltIn {
  description: string;
  script(): Recording;
}

/** Every scripted agent, by name. A folder's own index names its scripts `folder/name`. */
export const BUILT_INS: Readonly<Record<string, BuiltIn>> = { ...ANTIGRAVITY };
