import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writePieces, writeText } from "../../harness/files/write.ts";
import { scratch } from "../support/index.ts";

test("writes through a symbolic link, and keeps the file's mode", () => {
  const folder = scratch();
  const [file, link] = [join(folder, "new/file"), join(folder, "link")];
  writeText(file, "old");
  chmodSync(file, 0o600);
  symlinkSync(file, link);
  writeText(link, "new");
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
    "new",
    0o600,
    true,
  ]);
});

test("a write that fails half way leaves the old file, and nothing else", () => {
  const folder = scratch();
  writeText(join(folder, "a"), "old");
  const produce = (write) => {
    write("x".repeat(2 ** 20));
    throw new Error("stop");
  };
  expect(() => writePieces(join(folder, "a"), true, produce)).toThrow("stop");
  expect([readdirSync(folder), readFileSync(join(folder, "a"), "utf8")]).toEqual([["a"], "old"]);
});

test.skipIf(process.platform === "win32")("a device is written to, not replaced", () => {
  writeText("/dev/null", "text");
  expect(statSync("/dev/null").isCharacterDevice()).toBe(true);
});
