import { lstatSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openConversation } from "../../harness/files/read.ts";
import { cli, scratch } from "../support/index.ts";
import { converse, ECHO_AGENT, node, OUT, read, recordingHost, SECRET } from "./support.ts";

const OLD = '{"acpReplay":1}\n{"stderr":"mine"}\n';

function withOld(name = "a.acp.jsonl") {
  const cwd = scratch();
  writeFileSync(join(cwd, name), OLD);
  return cwd;
}

/** Six long turns under a limit on the size of files. The first fits, even with the copy that a rewrite of it takes. */
async function overflow(cwd, flags, blocks = 24) {
  const host = recordingHost(cwd, [...OUT, ...flags], ECHO_AGENT, ["sh", "-c", `ulimit -f ${blocks}; exec "$@"`, "-"]);
  const { prompt } = await host.open();
  for (let turn = 0; turn < 6; turn++) await prompt({ say: ["word ".repeat(400)] });
  return host;
}

test.each([["--force"], ["--append"]])("%s leaves the old file as it was when the new does not fit", async (flag) => {
  const cwd = withOld();
  const { code, stderr } = await (await overflow(cwd, [flag])).close();
  expect([code, read(cwd)]).toEqual([2, OLD]);
  expect(stderr).toMatch(/file too large\. a\.acp\.jsonl is kept as it was\..* is in \S*a-2\.acp\.jsonl/);
  expect(read(cwd, "a-2.acp.jsonl")).toMatch(/end_turn.*cut short\n$/s);
  expect(readdirSync(cwd).filter((name) => name.startsWith("."))).toEqual([]);
});

test.each([0, 1])("--append leaves a file alone that is already at or past a limit of %i blocks", async (blocks) => {
  const cwd = scratch();
  const full = `${OLD}${'{"stderr":"more"}\n'.repeat(60)}`;
  writeFileSync(join(cwd, "a.acp.jsonl"), full);
  const { code, stderr } = await (await overflow(cwd, ["--append"], blocks)).close();
  expect([code, read(cwd)]).toEqual([2, full]);
  expect(stderr).toContain("This run is not recorded");
});

test.each([0, 16])("the old file, behind a link, outlasts a limit of %i blocks and then a kill", async (blocks) => {
  const cwd = withOld("real.acp.jsonl");
  symlinkSync("real.acp.jsonl", join(cwd, "a.acp.jsonl"));
  await (await overflow(cwd, ["--force"], blocks)).killAll();
  expect(read(cwd)).toBe(OLD);
  await converse(cwd, [...OUT, "--force"]);
  expect(lstatSync(join(cwd, "a.acp.jsonl")).isSymbolicLink()).toBe(true);
  expect(read(cwd, "real.acp.jsonl")).toContain("end_turn");
});

test("a part opens, but fails verify, and --append does not hide its gap", async () => {
  const cwd = scratch();
  await (await overflow(cwd, [])).close();
  const part = read(cwd);
  expect([...openConversation(join(cwd, "a.acp.jsonl")).entries].length).toBeGreaterThan(4);
  await converse(cwd, [...OUT, "--append"]);
  const { exitCode, stderr } = await cli(["verify", "--update", "a.acp.jsonl"], { cwd });
  expect([exitCode, read(cwd)]).toEqual([2, part]);
  expect(stderr).toContain("could not write the rest");
});

test("a part of a capture is not imported as a whole", async () => {
  const cwd = scratch();
  await (await overflow(cwd, ["--raw"])).close();
  const { exitCode, stderr } = await cli(["import", "a.acp.jsonl", "--from", "capture", "-o", "b.acp.jsonl"], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("could not write the rest")]);
});

test.each([
  ["says nothing", "process.exit(1)", 1],
  ["prints its usage", 'console.log("Usage: agent --acp")', 0],
  ["refuses the handshake", 'console.log(JSON.stringify({ id: 1, error: { code: 1, message: "No" } }))', 0],
  ["crashes after the handshake", "console.log(JSON.stringify({ id: 1, result: {} })); process.exitCode = 3", 3],
])("--force keeps the old file from an agent that %s", async (_name, code, exitCode) => {
  const cwd = withOld();
  const ended = await recordingHost(cwd, [...OUT, "--force"], node(code)).closed;
  expect([ended.code, read(cwd), readdirSync(cwd).sort()]).toEqual([exitCode, OLD, ["a-2.acp.jsonl", "a.acp.jsonl"]]);
  expect(ended.stderr).toMatch(/a\.acp\.jsonl is kept\. This run is recorded in \S*a-2\.acp\.jsonl/);
});

test("a path that cannot be written is refused, and the agent is ended", async () => {
  const busy = node("setInterval(() => {}, 1000)");
  const { code, stderr } = await recordingHost(withOld(), ["-o", "a.acp.jsonl/b.acp.jsonl"], busy).closed;
  expect([code, stderr]).toEqual([2, expect.stringContaining("Choose another path with -o")]);
});

test("its own messages are redacted, and the agent's stderr is not", async () => {
  const name = `${SECRET}.acp.jsonl`;
  const { stderr } = await converse(withOld(name), ["-o", name], { stderr: `log ${SECRET}\n` });
  expect(stderr).toMatch(/^acp-replay: __REDACTED__\S* is taken/);
  expect(stderr.split(SECRET)).toEqual([expect.stringMatching(/\nlog $/), "\n"]);
});
