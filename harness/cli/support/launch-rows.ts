import { join } from "node:path";
import type { Rows } from "../../dispatch/launch-facts.ts";
import { ADAPTERS } from "../../vendors/adapters.ts";
import { dialectFor } from "../../vendors/dialects.ts";
import { MODEL_KEYS } from "../../vendors/keys.ts";
import { LAUNCHES } from "../../vendors/launches.ts";
import { InputError } from "../../wire/input-error.ts";

/** The shipped catalogue, in the form that a launch reads. */
export const launchRows: Rows = (provider) => ({
  dialect: dialectFor(provider),
  launch: LAUNCHES.get(provider),
  keys: MODEL_KEYS,
  async pinnedAdapter(): Promise<string[]> {
    const { pin, command: [program = "", ...args] = [] } = ADAPTERS.find(({ name }) => name === provider) ?? {};
    if (!pin) throw new InputError(`${provider} has no pinned adapter. Put its program on PATH.`);
    const { installWithNode } = await import("../../vendor-run/install.ts");
    const { modules, node } = await installWithNode(pin, console.error);
    // Named in full, because this Node on PATH would also be the one that the agent's commands get.
    return [join(node, "node"), join(modules, ".bin", program), ...args];
  },
});
