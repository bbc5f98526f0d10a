import { expect, test } from "vitest";
import { RUNS } from "../../../tools/docs/agent-results/page.ts";
import { cli, scratch } from "../../support/index.ts";

// One check for each thing that only the scripted model can bring about. Two of them find real faults.
const CHECKS = [
  "v1/cancel/mid-tool",
  "v1/tools/rejected",
  "v1/concurrent/new-session",
  "v1/api/bad-key",
  "v1/api/rate-limit",
  "v1/api/server-error",
  "v2/cancel/mid-stream",
  "v2/api/server-error",
];

test("a real adapter gets its stored results", async () => {
  const flags = ["--vendor=codex", "--timeout=90", "--json", `--save=${scratch()}`];
  const { exitCode, stdout } = await cli(["check", "agent", ...flags, ...CHECKS.map((id) => `--only=${id}`)]);
  const statuses = (results) => CHECKS.map((id) => [id, results.find((one) => one.id === id).status]);
  expect(statuses(JSON.parse(stdout).checks)).toEqual(statuses(RUNS.find(({ name }) => name === "codex").results));
  expect(exitCode).toBe(1);
});
