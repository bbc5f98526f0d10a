import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { attempt } from "../../../harness/conformance/attempt.ts";
import { HOST_CHECKS } from "../../../harness/conformance/of-host/index.ts";
import { hostTarget } from "../../../harness/conformance/of-host/target.ts";
import { resultOf } from "../../../harness/conformance/result.ts";
import { Runner } from "../../../harness/conformance/runner.ts";
import { select } from "../../../harness/conformance/select.ts";
import { Redactor } from "../../../harness/redact/redactor.ts";
import { makeWorkspace } from "../../../harness/replay/run/workspace.ts";
import { ownCommand, packagePath, scratch } from "../../support/index.ts";

const FLAGS = ["agent", "prompt", "mode", "session", "permission"].map((name) => `--${name}={${name}}`);

export const program = (name) => [process.execPath, packagePath(`suites/conformance/of-host/programs/${name}.mjs`)];

/** The template of a host in programs/, with every placeholder. */
export const template = (name, ...flags) => [...program(name), ...FLAGS, "--prompt={prompt2}", ...flags];

/** Runs one check alone, without the plain turn before it. */
export async function runCheck(id, command) {
  const check = HOST_CHECKS.find((known) => known.id === id);
  const redactor = new Redactor();
  return resultOf(check, await attempt(hostTarget(command, { redactor }), check), { redactor });
}

/** What did not pass, as id → status and message. */
export const notPassed = (results) =>
  Object.fromEntries(
    results.filter(({ status }) => status !== "pass").map(({ id, status, message }) => [id, `${status}: ${message}`]),
  );

export async function resultsOf(command, selection = {}) {
  const redactor = new Redactor();
  const target = hostTarget(command, { redactor });
  return new Runner(target, { saveTo: scratch(), redactor }).runAll(select(target.checks, selection));
}

/** The host stands for an editor that has the check as its agent command. */
export async function inEditor(agentArgs, ...flags) {
  const workspace = makeWorkspace(({ folder }) =>
    ownCommand("agent", ...agentArgs, "--verdict", join(folder, "v.json")),
  );
  const [node, ...host] = program("host");
  const args = [...host, `--agent=${workspace.agent}`, "--prompt=Hi", "--permission=allow", ...flags];
  const { exitCode, stderr } = await execa(node, args, { cwd: workspace.cwd, reject: false });
  try {
    const verdict = JSON.parse(readFileSync(join(workspace.folder, "v.json"), "utf8"));
    return { exitCode, stderr, verdict, left: readdirSync(workspace.cwd) };
  } finally {
    workspace.remove();
  }
}
