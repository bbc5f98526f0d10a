// How often redaction changes real source code, and how fast it reads ordinary and hostile text.
// With `--show`, each change is printed. `--only` takes `changes` or `speed`, and `--of` the `redactor.ts` of another version.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";
import { globSync } from "tinyglobby";
import { textLines } from "./content.mjs";

const { values } = parseArgs({
  options: { show: { type: "boolean" }, only: { type: "string" }, of: { type: "string" } },
});
const entry = fileURLToPath(new URL(values.of ?? "../harness/redact/redactor.ts", import.meta.url));
const [bundle] = buildSync({
  entryPoints: [entry],
  bundle: true,
  write: false,
  format: "esm",
  platform: "node",
}).outputFiles;
const { Redactor } = await import(`data:text/javascript;base64,${Buffer.from(bundle.contents).toString("base64")}`);
const redactText = (text, secrets) => new Redactor(secrets).text(text);
const MIB = 2 ** 20;

function changes() {
  const cwd = fileURLToPath(new URL("../node_modules", import.meta.url));
  const files = globSync("**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,json,md,yml,yaml,py,sh,html,css}", { cwd }).sort();
  let changed = 0;
  for (const file of files) {
    const text = readFileSync(`${cwd}/${file}`, "utf8");
    const redacted = redactText(text);
    if (redacted === text) continue;
    changed++;
    if (values.show) show(file, text, redacted);
  }
  console.log(`${changed} of ${files.length} files change (${((100 * changed) / files.length).toFixed(2)}%)`);
}

function show(file, text, redacted) {
  const [first, ...rest] = redacted.split("__REDACTED__");
  let start = first.length;
  for (const kept of rest) {
    const end = kept ? text.indexOf(kept, start + 1) : text.length;
    const parts = [text.slice(Math.max(0, start - 50), start), text.slice(start, end).slice(0, 60), kept.slice(0, 20)];
    console.log(`${file}\t${JSON.stringify(`${parts[0]}«${parts[1]}»${parts[2]}`).slice(1, -1)}`);
    start = end + kept.length;
  }
}

function milliseconds(text) {
  const times = Array.from({ length: 3 }, () => {
    const start = performance.now();
    redactText(text, ["made-up/Zk3q9Xw2Lm7Pv4Rt8Yb1"]);
    return performance.now() - start;
  });
  return Math.min(...times);
}

function speed() {
  let ordinary = "";
  for (const line of textLines("/work/app")) {
    ordinary += line;
    if (ordinary.length >= MIB) break;
  }
  const floor = milliseconds(ordinary);
  const report = (name, make) => {
    const [one, four] = [milliseconds(make(MIB)), milliseconds(make(4 * MIB))];
    const growth = `4 MiB take ${(four / one).toFixed(1)}× that`;
    console.log(`${name.padEnd(24)}${one.toFixed(1)} ms for a MiB, ${(one / floor).toFixed(1)}× ordinary; ${growth}`);
  };
  const filled = (unit) => (length) => unit.repeat(Math.ceil(length / unit.length));
  report("ordinary", filled(ordinary.slice(0, MIB)));
  report("one line", filled(ordinary.slice(0, MIB).replaceAll("\n", " ")));
  for (const unit of [
    "sk-",
    "password=",
    "password ",
    "password: x\n",
    'token="',
    "://",
    "curl ",
    "eyJ",
    "\\",
    "\\n",
    "a",
  ]) {
    report(JSON.stringify(unit), filled(unit));
  }
}

if (values.only !== "speed") changes();
if (values.only !== "changes") speed();
