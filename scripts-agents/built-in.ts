import type { Recording } from "../harness/recording/format.ts";
import { type ScriptBuilder, script } from "../harness/replay/script/builder.ts";

/** A scripted agent that ships with the package, and runs as `acp-replay agent NAME`. */
export interface BuiltIn {
  description: string;
  script(): Recording;
}

/** A script's description, and its steps. */
export type ScriptDefinition = [description: string, write: (s: ScriptBuilder) => unknown];

/** Makes two built-ins of each draft: `NAME` speaks v1, and `NAME-v2` speaks v2. */
export function inBothVersions(drafts: Record<string, ScriptDefinition>): Record<string, BuiltIn> {
  const builtIns = Object.entries(drafts).flatMap(([name, [description, write]]) =>
    ([1, 2] as const).map((protocol): [string, BuiltIn] => [
      protocol === 1 ? name : `${name}-v2`,
      {
        description: protocol === 1 ? description : `${description} (v2)`,
        script: () => script(write, { protocol, description }),
      },
    ]),
  );
  return Object.fromEntries(builtIns);
}
