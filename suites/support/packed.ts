import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { packagePath, scratch } from "./index.ts";

/**
 * Packs the package as `npm publish` would: `beforeAll(async () => { packed = await pack(); return packed.remove })`.
 * Packing builds, so it works on a copy, and the dist/ that other tests run stays as it is.
 */
export async function pack() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "acp-replay-pack-")));
  const copy = join(folder, "source");
  copySource(copy);
  symlinkSync(packagePath("node_modules"), join(copy, "node_modules"), "junction");
  const { stdout } = await execa("npm", ["pack", "--silent", "--pack-destination", folder], { cwd: copy });
  const tarball = join(folder, stdout.trim().split("\n").at(-1));
  return { tarball, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

/** Copies the checkout as a fresh clone would have it, with any change that is not committed. */
export function copySource(folder) {
  const skipped = ["node_modules", "dist", ".git"].map(packagePath);
  cpSync(packagePath(""), folder, { recursive: true, filter: (path) => !skipped.includes(path) });
}

/** A new project outside the checkout, with `specs` installed. It goes when the test ends. */
export async function newProject(...specs) {
  const folder = scratch();
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "user", private: true, type: "module" }));
  await execa("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...specs], { cwd: folder });
  return folder;
}
