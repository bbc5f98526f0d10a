import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { makeWorkspace } from "../../../harness/replay/workspace.ts";
import { cli, ownCommand } from "../../support/index.ts";
import { program } from "./support.ts";

/** The host stands for an editor that has the check as its agent command. */
async function inEditor(agentArgs, ...flags) {
  const workspace = makeWorkspace(({ folder }) =>
    ownCommand("agent", ...agentArgs, "--verdict", join(folder, "v.json")),
  );
  onTestFinished(workspace.remove);
  const [node, ...host] = program("host");
  const args = [...host, `--agent=${workspace.agent}`, "--prompt=Hi", "--permission=allow", ...flags];
  const { exitCode, stderr } = await execa(node, args, { cwd: workspace.cwd, reject: false });
  const verdict = JSON.parse(readFileSync(join(workspace.folder, "v.json"), "utf8"));
  return { exitCode, stderr, verdict, left: readdirSync(workspace.cwd) };
}

test("a pass names what only the editor's user can see", async () => {
  const { exitCode, verdict } = await inEditor(["check/protocol/unknown-request"]);
  expect(exitCode).toBe(0);
  expect(verdict).toMatchObject({ status: "consumed", check: { id: "protocol/unknown-request", status: "pass" } });
  expect(verdict.confirm).toEqual([expect.stringContaining("shows Kumquat4417")]);
});

test("a failure is in the verdict, and ends the turn with an error", async () => {
  const { exitCode, stderr, verdict } = await inEditor(["check/protocol/unknown-request"], "--fault=accepts-unknown");
  expect(verdict).toMatchObject({ status: "mismatch", line: 7, received: '{"id":1,"result":{}}' });
  expect(exitCode).toBe(1);
  expect(stderr).toContain("not with the error -32601");
});

test("the verdict is there before the agent's scripted death", async () => {
  const { exitCode, verdict } = await inEditor(["check/robustness/agent-quits"]);
  expect(exitCode).toBe(1);
  expect(verdict.confirm).toEqual([expect.stringContaining("reports the agent's exit")]);
});

test("a check that needs the host's processes stays pending", async () => {
  const { verdict } = await inEditor(["check/robustness/leftover-wrapped"]);
  expect(verdict).toMatchObject({ status: "pending", check: { status: "skip" } });
});

test("files are used only with --allow-effects, and are removed", async () => {
  const refused = await cli(["agent", "check/protocol/write-new-file"], { input: "" });
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("--allow-effects")]);
  const { verdict, left } = await inEditor(["check/protocol/write-new-file", "--allow-effects"]);
  expect([verdict.status, left]).toEqual(["consumed", []]);
});

test("an unknown check is a usage error", async () => {
  const { exitCode, stderr } = await cli(["agent", "check/nothing"], { input: "" });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("check host --list")]);
});
