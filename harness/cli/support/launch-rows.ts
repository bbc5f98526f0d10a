import { join } from "node:path";
import type { Rows } from "../../dispatch/launch-facts.ts";
import { rowFor } from "../../vendors/catalogue.ts";
import { dialectFor } from "../../vendors/dialects.ts";
import { MODEL_KEYS } from "../../vendors/keys.ts";
import { InputError } from "../../wire/input-error.ts";

/** The shipped catalogue, in the form that a launch reads. */
export const launchRows: Rows = (provider) => ({
  dialect: dialectFor(provider),
  launch: rowFor(provider)?.launch,
  keys: MODEL_KEYS,
  async pinnedAdapter(): Promise<string[]> {
    const { pin, command: [program = "", ...args] = [] } = rowFor(provider)?.adapter ?? {};
    if (!pin) throw new InputError(`${provider} has no pinned adapter. Put its program on PATH.`);
    const { install, installNode } = await import("../../vendor-run/install.ts");
    const [modules, node] = await Promise.all([install(pin, console.error), installNode(console.error)]);
    // Named in full, because this Node on PATH would also be the one that the agent's commands get.
    return [join(node, "node"), join(modules, ".bin", program), ...args];
  },
});
