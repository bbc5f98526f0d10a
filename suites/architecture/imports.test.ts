import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { packagePath } from "../support/index.ts";

/** From the inside out. A folder may import its own layer and those before it. */
const LAYERS = [
  ["wire"],
  ["protocol"],
  ["redact"],
  ["recording"],
  ["classify"],
  ["files", "report"],
  ["viewer"],
  ["live"],
  ["replay", "record", "model-api"],
  ["host"],
  ["dispatch"],
  ["vendor-run"],
  ["verify", "conformance", "shake"],
  ["vendors"],
  ["vitest"],
  ["cli", "entries"],
];
const CORE = ["wire", "protocol", "redact", "recording", "classify"];
const INPUT_OUTPUT = /^(?:execa|msw|node:(?:fs|child_process|net|http|os|process|timers|readline|worker_threads))/;

const layerOf = (folder) => LAYERS.findIndex((folders) => folders.includes(folder));

/** What is wrong with the imports of one file under harness/. */
function faultsIn(file, text) {
  const folder = file.split("/")[0];
  if (layerOf(folder) < 0) return [`${file} is in no layer`];
  const imports = [...text.matchAll(/^(?:import|export) [^;]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm)];
  return imports.flatMap(([, named, loaded]) => {
    const source = named ?? loaded;
    if (CORE.includes(folder) && INPUT_OUTPUT.test(source)) return `${file} is core, but imports ${source}`;
    const target = source.startsWith(".") ? posix.join(posix.dirname(file), source).split("/")[0] : folder;
    return layerOf(target) <= layerOf(folder) ? [] : `${file} imports outward, from ${source}`;
  });
}

test("imports point inward, and the core does no input or output", () => {
  const files = globSync("**/*.{ts,tsx}", { cwd: packagePath("harness"), ignore: ["**/generated/**"] });
  expect(files.length).toBeGreaterThan(100);
  expect(files.flatMap((file) => faultsIn(file, readFileSync(packagePath(`harness/${file}`), "utf8")))).toEqual([]);
});

test.each([
  ["wire/a.ts", 'import { b } from "../protocol/b.ts";', "imports outward"],
  ["report/a.ts", 'import type { B } from "../verify/b.ts";', "imports outward"],
  ["host/a.ts", 'const rows = await import("../vendors/catalogue.ts");', "imports outward"],
  ["recording/a.ts", 'import {\n  readFileSync,\n} from "node:fs";', "is core"],
  ["elsewhere/a.ts", "", "in no layer"],
])("a wrong import in %s is found", (file, text, fault) => {
  expect(faultsIn(file, text)).toEqual([expect.stringContaining(fault)]);
});
