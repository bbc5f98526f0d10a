import { test as base, describe, expect, type TestAPI } from "vitest";
import type { HostTestOptions } from "../conformance/of-host/register.ts";
import { hostTests } from "../conformance/of-host/register.ts";
import { type AcpMatchers, matchers } from "./matchers.ts";
import { replay } from "./replay.ts";
import type { Replay } from "./test-agent.ts";

declare module "vitest" {
  interface Matchers extends AcpMatchers {}
}

expect.extend(matchers);

/** Vitest's `test`, with the fixture `replay`. A script that is not consumed when the test ends fails it. */
export const test: TestAPI<{ replay: typeof replay }> = base.extend<{ replay: typeof replay }>({
  replay: async ({ task }, use) => {
    const started: Replay[] = [];
    await use((script, options) => {
      const update = expect.getState().snapshotState?.snapshotUpdateState === "all";
      started.push(replay(script, { update, ...options }));
      return started.at(-1) as Replay;
    });
    const failed = task.result?.state === "fail" || task.result?.state === "skip";
    const results = await Promise.allSettled(started.map((agent) => agent.finish({ failed })));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  },
});

// Each check has deadlines of its own, so this is only a backstop.
const CHECK_TIMEOUT_MS = 15 * 60_000;

/** Registers the checks of `check host` as tests of a host command, such as `["node", "host.js", "{agent}", "{prompt}"]`. */
export function describeHost(name: string, template: readonly string[], options?: HostTestOptions): void {
  describe(name, () => {
    for (const { id, requires, run } of hostTests(template, options)) {
      base(`${id}: ${requires}`, { timeout: CHECK_TIMEOUT_MS }, async ({ skip, annotate }) => {
        const { status, report } = await run();
        if (status === "fail") throw new Error(report);
        if (status === "skip") skip(report);
        if (status === "warn") await annotate(report, "warning");
      });
    }
  });
}
