import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { packagePath } from "../support/index.ts";

const bundles = (pattern) =>
  globSync(pattern, { cwd: packagePath("dist/bin"), absolute: true }).map((file) => readFileSync(file, "utf8"));

test("record carries no library but the one for users' masks, and starts the agent before it loads the normaliser", () => {
  const libraries = bundles("record{,-*}.js").flatMap((text) => [...text.matchAll(/^\/\/ .*node_modules\/([^/]+)/gm)]);
  expect([...new Set(libraries.map(([, name]) => name))]).toEqual(["re2js"]);
  expect(bundles("record.js")[0]).not.toContain("Normaliser");
});
