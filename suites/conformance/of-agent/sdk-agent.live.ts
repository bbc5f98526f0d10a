import { expect, test } from "vitest";
import { cli, packagePath, scratch } from "../../support/index.ts";

// It needs no network. It is live because it loads the SDK anew for each check.
test("a correct agent on the official SDK gets no failure in v1 or v2", async () => {
  const agent = [process.execPath, packagePath("suites/conformance/of-agent/programs/sdk-agent.mjs")];
  const { exitCode, stdout } = await cli(["check", "agent", "--json", `--save=${scratch()}`, "--", ...agent]);
  const { checks } = JSON.parse(stdout);
  expect(checks.filter(({ status }) => status === "fail")).toEqual([]);
  const passed = checks.filter(({ status }) => status === "pass").map(({ id }) => id);
  expect(passed).toEqual(expect.arrayContaining(["v1/prompt/text", "v2/prompt/text", "v2/init/malformed-version"]));
  expect(exitCode).toBe(0);
});
