import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath, scratch } from "../support/index.ts";
import { copySource, newProject, pack } from "../support/packed.ts";

const USES = readFileSync(packagePath("README.md"), "utf8").split("## Use it")[1];
const BLOCKS = [...USES.matchAll(/^```(sh|console)\n(.*?)^```/gms)].map(([, kind, text]) => {
  const [command, ...output] = text.split("\n");
  return kind === "sh" ? { script: text, output: "" } : { script: command.slice(2), output: output.join("\n") };
});

async function expectToRun(cwd, { script, output }) {
  const { exitCode, stdout, all } = await execa("sh", ["-ec", script], { cwd, reject: false, all: true });
  expect(exitCode, all).toBe(0);
  expect(`${stdout}\n`).toContain(output);
}

test("the README's examples run against the packed package", async () => {
  const { tarball, remove } = await pack();
  onTestFinished(remove);
  const cwd = await newProject(tarball);
  expect(BLOCKS.length).toBeGreaterThan(3);
  for (const block of BLOCKS) await expectToRun(cwd, block);

  const library = `
    import { lint, readEntries } from "acp-replay";
    import { classify } from "acp-replay/dialect";
    await Promise.all(["dialect/laws", "host", "model"].map((entry) => import("acp-replay/" + entry)));
    console.log(lint("hello.acp.jsonl").length, classify(readEntries("hello.acp.jsonl"))[0].outcome);`;
  expect((await execa("node", ["--input-type=module", "-e", library], { cwd })).stdout).toBe("0 completed");
});

test("installed from a git URL, it records and replays", async () => {
  const repository = scratch();
  copySource(repository);
  const commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm source";
  await execa("sh", ["-c", commit], { cwd: repository });
  const cwd = await newProject(`git+${pathToFileURL(repository)}`);
  await expectToRun(cwd, BLOCKS[0]);
  expect(readFileSync(join(cwd, "hello.acp.jsonl"), "utf8")).toContain("end_turn");
});
