import { describe, expect, test, vi } from "vitest";
import { HOST_FAULTS } from "../../../harness/conformance/host/host.ts";
import { HOST_CHECKS } from "../../../harness/conformance/host/index.ts";
import { CAUGHT } from "./faults.ts";
import { runCheck, template } from "./support.ts";

// Many of these hosts hang, which takes time but no core.
vi.setConfig({ maxConcurrency: 12 });

const cases = Object.entries(CAUGHT).flatMap(([id, faults]) =>
  Object.entries(faults).map(([fault, says]) => ({ id, fault, says })),
);

test("every check has a fault that it catches", () => {
  expect(Object.keys(CAUGHT)).toEqual(HOST_CHECKS.map(({ id }) => id));
});

test("every kind of fault fails a check that runs by default", () => {
  const failing = HOST_CHECKS.filter(({ level, optIn }) => level === "MUST" && !optIn);
  expect(new Set(failing.flatMap(({ faults = [] }) => faults))).toEqual(new Set(HOST_FAULTS));
});

describe.concurrent("a host with one fault", () => {
  test.for(cases)("$id catches $fault", async ({ id, fault, says }) => {
    const flags = [`--fault=${fault}`, "--json", ...(id.startsWith("self-heal/") ? ["--heal"] : [])];
    const { status, message } = await runCheck(id, template("host", ...flags));
    expect({ status, message }).toEqual({
      status: says.startsWith("~") ? "warn" : "fail",
      message: expect.stringContaining(says.replace(/^~/, "")),
    });
  });
});
