import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { pack } from "../support/packed.ts";

test("the packed package ignores ACP_REPLAY_FAULT", async () => {
  const { tarball, remove } = await pack();
  onTestFinished(remove);
  await execa("tar", ["-xzf", tarball], { cwd: dirname(tarball) });
  const bin = join(dirname(tarball), "package/dist/bin/acp-replay.js");
  const args = [bin, "run", "--json", "-p", "Hi", "--", process.execPath, bin, "agent", "hello"];
  const { stdout } = await execa(process.execPath, args, { env: { ACP_REPLAY_FAULT: "api_error" } });
  expect(JSON.parse(stdout.split("\n").at(-1))).toMatchObject({ outcome: "completed", breaks: [] });
});
