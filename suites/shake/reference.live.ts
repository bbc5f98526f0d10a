import { expect, test } from "vitest";
import { cli, ownCommand, scratch } from "../support/index.ts";

test("the reference host holds under 200 variations", async () => {
  const host = ownCommand("run", "-p", "{prompt}", "--permission={permission}", "--linger=0", "--", "{agent}");
  const args = ["shake", "question/permission", "--runs=200", "--seed=1", "--timeout=120", "--json", "--", ...host];
  const { stdout } = await cli(args, { cwd: scratch() });
  expect(JSON.parse(stdout)).toEqual({ status: "pass", seed: 1, runs: 200, comparedText: true });
});
