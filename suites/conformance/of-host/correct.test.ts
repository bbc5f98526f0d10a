import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../support/index.ts";
import { notPassed, resultsOf, template } from "./support.ts";

// The slow checks, and the other correct hosts, are in correct.live.ts.

test("a correct v1 host passes every check but the slow ones", async () => {
  const results = await resultsOf(template("host", "--heal"), { all: true, skip: ["*-stream", "*-tool"] });
  expect(notPassed(results)).toEqual({});
});

test("a correct v2 host passes the checks that speak v2 otherwise than v1", async () => {
  const only = ["*-version", "every-update", "cancel*", "load", "config-option", "cause-in-data", "set-mode"];
  expect(notPassed(await resultsOf(template("host", "--protocol=2", "--json"), { only }))).toEqual({
    "modes/set-mode": "skip: It applies to v1, which the host does not speak.",
  });
});

test("the example driver is short, and passes a turn and a cancel", async () => {
  const driver = packagePath("examples/driver.mjs");
  expect(readFileSync(driver, "utf8").trimEnd().split("\n").length).toBeLessThanOrEqual(30);
  const only = ["plain-turn", "protocol/cancel"];
  expect(notPassed(await resultsOf([process.execPath, driver, "{agent}", "{prompt}"], { only }))).toEqual({});
});

test("SIGINT reaches a host behind a shell that waits for it", async () => {
  const command = ["/bin/sh", "-c", '"$@"; exit $?', "sh", ...template("host")];
  expect(notPassed(await resultsOf(command, { only: ["protocol/cancel"] }))).toEqual({});
});
