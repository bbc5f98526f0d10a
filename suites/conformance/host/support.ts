import { attempt } from "../../../harness/conformance/attempt.ts";
import { HOST_CHECKS } from "../../../harness/conformance/host/index.ts";
import { hostTarget } from "../../../harness/conformance/host/target.ts";
import { resultOf } from "../../../harness/conformance/result.ts";
import { packagePath } from "../../support/index.ts";

const FLAGS = ["agent", "prompt", "mode", "session", "permission"].map((name) => `--${name}={${name}}`);

export const program = (name) => [process.execPath, packagePath(`suites/conformance/host/programs/${name}.mjs`)];

/** The template of a host in programs/, with every placeholder. */
export const template = (name, ...flags) => [...program(name), ...FLAGS, "--prompt={prompt2}", ...flags];

/** Runs one check alone, without the plain turn before it. */
export async function runCheck(id, command) {
  const check = HOST_CHECKS.find((known) => known.id === id);
  return resultOf(check, await attempt(hostTarget(command), check));
}

/** What did not pass, as id → status and message. */
export const notPassed = (results) =>
  Object.fromEntries(
    results.filter(({ status }) => status !== "pass").map(({ id, status, message }) => [id, `${status}: ${message}`]),
  );
