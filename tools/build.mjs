// Builds dist/. Every output sits two folders below the package root, which `packagePath` relies on.
import { execSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { licenceNotices } from "./licences.mjs";

// Node's loader for ES modules costs a start several milliseconds, and each chunk about one more. So the common uses of
// the commands that start often are single CommonJS files, `without` what only other uses load. cli/support/bundles.ts
// picks among them.
const NOT_FOR_AGENT = ["./support/listen-as-agent.ts", "../conformance/of-host/standalone.ts", "../vendors/agents.ts"];
// A replay that goes well redacts nothing, and a stand-in judges its host late. These modules are files of their own,
// which the first call of one of their functions loads.
const ON_DEMAND = [
  { in: "harness/redact/conversation.ts", out: "redactor" },
  { in: "harness/stand-in/rulebook.ts", out: "rulebook" },
];
const READERS = JSON.parse(readFileSync("harness/cli/support/single-file-commands.json", "utf8"));
const SINGLE_FILES = [
  {
    in: "harness/cli/record.ts",
    out: "record",
    without: ["./remote.ts", "./remote/connect.ts", "./support/listen.ts", "../record/listening.ts"],
    // It starts its agent before it loads these.
    late: ["./recorder.ts", "./output.ts"],
  },
  { in: "harness/cli/support/record-late.ts", out: "record-late" },
  {
    in: "harness/cli/agent.ts",
    out: "agent-script",
    without: [...NOT_FOR_AGENT, "./support/as-stand-in.ts", "../stand-in/pace.ts"],
    onDemand: ON_DEMAND,
  },
  {
    in: "harness/cli/agent.ts",
    out: "agent-stand-in",
    without: [...NOT_FOR_AGENT, "./support/built-ins.ts", "../../readers/built-in.ts", "../../recording/import.ts"],
    onDemand: ON_DEMAND,
  },
  ...ON_DEMAND,
  ...READERS.map((name) => ({ in: `harness/cli/${name}.ts`, out: name })),
  {
    in: "harness/cli/verify.ts",
    out: "verify",
    without: ["./live.ts", "../../verify/budget-files.ts", "junit-report-builder"],
  },
  { in: "harness/verify/form-worker.ts", out: "form-worker" },
];

/** Leaves each `import()` of one of `paths` to the file that `fileOf` names. */
const leavingOut = (paths, fileOf = (path) => path) => ({
  name: "leaving-out",
  setup: (plugin) =>
    plugin.onResolve({ filter: /./ }, ({ path, kind }) =>
      kind === "dynamic-import" && paths.includes(path) ? { path: fileOf(path), external: true } : undefined,
    ),
});

const loadingOnDemand = (module) => ({
  name: `${module.out}-on-demand`,
  setup: (plugin) =>
    plugin.onLoad({ filter: new RegExp(`${module.in.replaceAll("/", "[\\\\/]")}$`) }, ({ path }) => ({
      contents: Array.from(
        readFileSync(path, "utf8").matchAll(/^export function (\w+)/gm),
        ([, name]) => `export const ${name} = (...args) => require("./${module.out}.cjs").${name}(...args);`,
      ).join("\n"),
    })),
});

const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
  define: { TEST_BUILD: "false" },
  metafile: true,
  legalComments: "none",
  outdir: "dist/bin",
  // This keeps an install small. Lines stay short, so that a stack trace can be read.
  minify: true,
  lineLimit: 500,
};
const commonJs = {
  ...common,
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  define: { ...common.define, "import.meta.url": "bundleUrl" },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
};
// Bundled libraries load in half the time, and an install is spared their types, maps and other builds.
const modules = {
  ...common,
  format: "esm",
  splitting: true,
  outExtension: { ".js": ".mjs" },
  // msw loads this only for a GraphQL handler, and the model has none.
  external: ["graphql"],
  banner: {
    js: 'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);',
  },
};
// The library shares these with the program that imports it, types and all. It keeps its names, for that program's traces.
const shared = [...Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies), "vitest"];
const library = {
  ...modules,
  outdir: "dist/lib",
  outExtension: {},
  minify: false,
  minifySyntax: true,
  minifyWhitespace: true,
  external: [...modules.external, ...shared],
};
const named = (files) => files.map((file) => ({ in: file, out: basename(file, ".ts") }));

rmSync("dist", { recursive: true, force: true });
// Each file in tools/generate/ writes something that the sources import or read, such as compiled schemas.
for (const file of globSync("*.mjs", { cwd: "tools/generate" }).sort()) await import(`./generate/${file}`);
const builds = await Promise.all([
  build({ ...commonJs, entryPoints: named(["bin/acp-replay.ts"]), outExtension: {} }),
  ...SINGLE_FILES.map(({ without = [], late = [], onDemand = [], ...entry }) =>
    build({
      ...commonJs,
      entryPoints: [entry],
      external: ["./*.cjs"],
      supported: { "dynamic-import": false },
      plugins: [
        leavingOut(without),
        leavingOut(late, () => `./${entry.out}-late.cjs`),
        ...onDemand.map(loadingOnDemand),
      ],
    }),
  ),
  build({ ...modules, entryPoints: named(globSync("harness/cli/*.ts")).filter(({ out }) => !READERS.includes(out)) }),
  build({ ...modules, entryPoints: [{ in: "harness/conformance/of-host/relay.ts", out: "check-relay" }] }),
  // Inside the bundle of `record`, this would slow every start, on any system.
  build({ ...commonJs, entryPoints: named(["harness/live/process-windows.ts"]) }),
  // The library's `verify` uses a part of most modules. In the same build, it would cut what every import loads into
  // many more chunks.
  build({
    ...library,
    entryPoints: named(globSync("harness/entries/*.ts")),
    plugins: [leavingOut(["./verify.ts"], () => "./verify.js")],
  }),
  build({ ...library, entryPoints: named(["harness/readers/verify.ts"]), minify: true, chunkNames: "verify-[hash]" }),
]);
writeFileSync("dist/bin/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/LICENCES.txt", licenceNotices(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))));
if (process.argv.includes("--types")) execSync("tsc --project tools/tsconfig.types.json", { stdio: "inherit" });
