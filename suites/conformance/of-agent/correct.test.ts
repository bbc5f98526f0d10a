import { expect, test } from "vitest";
import { agentTarget } from "../../../harness/cli/support/check-agent.ts";
import { Output } from "../../../harness/cli/support/output.ts";
import { Runner } from "../../../harness/conformance/runner.ts";
import { bundled } from "../../support/bundled.ts";
import { scratch } from "../../support/index.ts";
import { inProcess, needsProcess } from "./in-process.ts";

const output = new Output([]);
const PATIENT_MS = 100_000;
const AGENT = bundled("suites/conformance/of-agent/programs/agent.mjs");
const IN_PROCESS = inProcess(AGENT);
const PLAIN_AGENT = bundled("suites/conformance/of-agent/programs/plain-agent.mjs");

test.each(["1", "2"])(
  "the correct agent passes every check of v%s",
  async (protocol) => {
    const targetOf = (agent) =>
      agentTarget({ protocol, "auth-method": "key" }, [...agent, "calls-model", "needs-login"], PATIENT_MS, output);
    const [started, inside] = await Promise.all([AGENT, IN_PROCESS].map(targetOf));
    const target = { ...started, open: (check) => (needsProcess(check.id) ? started : inside).open(check) };
    const results = await new Runner(target, { saveTo: scratch(), redactor: output.redactor }).runAll(target.checks);
    const others = results
      .filter(({ status }) => status !== "pass")
      .map(({ id, status, message }) => [id, status, message]);
    const skipped = ["rpc/unadvertised-method", ...(protocol === "2" ? ["prompt/audio"] : [])];
    expect(others).toEqual(skipped.map((id) => [`v${protocol}/${id}`, "skip", expect.stringContaining("advertise")]));
  },
  600_000,
);

test.each(["1", "2"])(
  "a plain agent of v%s gets no failure",
  async (protocol) => {
    const argv = [...PLAIN_AGENT, protocol, scratch()];
    const target = await agentTarget({ protocol }, argv, PATIENT_MS, output);
    const results = await new Runner(target, { saveTo: scratch(), redactor: output.redactor }).runAll(
      target.checks.filter(({ optIn }) => !optIn),
    );
    expect(results.filter(({ status }) => status === "fail")).toEqual([]);
    const passed = results.filter(({ status }) => status === "pass").map(({ id }) => id.slice(3));
    expect(passed).toEqual(expect.arrayContaining(["rpc/ids", "transport/split-input", "shutdown/idle"]));
  },
  600_000,
);
