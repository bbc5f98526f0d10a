import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { readJson, readText } from "../../harness/files/read.ts";
import { install } from "../../harness/vendor-run/install.ts";
import { ADAPTERS } from "../../harness/vendors/adapters.ts";
import { scratch } from "../support/index.ts";

afterEach(() => vi.unstubAllEnvs());

/** A package in a folder, which npm installs with no registry. */
function localPin(version = "file:../../source") {
  const root = scratch();
  mkdirSync(join(root, "source"));
  const manifest = { name: "local", version: "1.0.0", scripts: { postinstall: `touch ${root}/ran` } };
  writeFileSync(join(root, "source/package.json"), JSON.stringify(manifest));
  vi.stubEnv("ACP_REPLAY_CACHE", join(root, "cache"));
  vi.stubEnv("npm_config_offline", "true");
  return { root, pin: { package: "local", version } };
}

test("rival installs leave one whole folder, run no install script, and are not repeated", async () => {
  const { root, pin } = localPin();
  vi.resetModules();
  const rival = await import("../../harness/vendor-run/install.ts");
  const progress = vi.fn();
  const folders = await Promise.all([install(pin, progress), install(pin, progress), rival.install(pin, progress)]);
  expect(new Set([...folders, await install(pin, progress)]).size).toBe(1);
  expect(readJson(join(folders[0], "local/package.json")).version).toBe("1.0.0");
  expect(readdirSync(join(root, "cache"))).toHaveLength(1);
  expect([progress.mock.calls.length, existsSync(join(root, "ran"))]).toEqual([2, false]);
});

test("a failed install says why, and leaves nothing", async () => {
  const { root, pin } = localPin("file:../../absent.tgz");
  await expect(install(pin)).rejects.toThrow(/npm install failed.*ENOENT/s);
  expect(readdirSync(join(root, "cache"))).toEqual([]);
});

test.each(ADAPTERS)("$name's lock is that of its pin, with a hash for every package and no registry", ({ pin }) => {
  const { "": root, ...packages } = readJson(pin.lock).packages;
  expect(root.dependencies).toEqual({ [pin.package]: pin.version, ...pin.with });
  expect(Object.values(packages).filter(({ integrity }) => !integrity)).toEqual([]);
  expect(readText(pin.lock)).not.toContain('"resolved"');
});
