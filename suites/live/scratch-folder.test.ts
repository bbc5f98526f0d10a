import { existsSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ScratchFolder } from "../../harness/live/scratch-folder.ts";

test("a scratch folder is private, has its real path, and goes with all that it holds", () => {
  const outer = new ScratchFolder();
  onTestFinished(() => {
    vi.unstubAllEnvs();
    outer.remove();
  });
  const [real, link] = [outer.add("real"), join(outer.path, "link")];
  symlinkSync(real, link);
  vi.stubEnv("TMPDIR", link);
  const scratch = new ScratchFolder();
  expect(dirname(scratch.path)).toBe(real);
  expect(statSync(scratch.path).mode & 0o777).toBe(0o700);
  writeFileSync(join(scratch.add("home"), "file"), "");
  scratch.remove();
  expect(existsSync(scratch.path)).toBe(false);
});
