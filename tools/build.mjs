// Builds dist/. Every output sits two folders below the package root, which `packagePath` relies on.
import { execSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { licenceNotices } from "./licences.mjs";

// `record` and `agent` start once for each test or editor session, and each chunk costs a start about a millisecond. So
// their common uses have bundles that leave out what only other uses load. cli/support/bundles.ts picks among them.
const NOT_FOR_AGENT = ["./support/listen-as-agent.ts", "../conformance/of-host/standalone.ts", "../vendors/agents.ts"];
const LEAN = [
  {
    in: "harness/cli/record.ts",
    out: "record",
    // It starts its agent before it loads the rest.
    splitting: true,
    without: ["./remote.ts", "./remote/connect.ts", "./support/listen.ts", "../record/listening.ts"],
  },
  {
    in: "harness/cli/agent.ts",
    out: "agent-script",
    without: [...NOT_FOR_AGENT, "./support/as-stand-in.ts", "../stand-in/pace.ts"],
  },
  {
    in: "harness/cli/agent.ts",
    out: "agent-stand-in",
    without: [...NOT_FOR_AGENT, "./support/built-ins.ts", "../../readers/built-in.ts", "../../recording/import.ts"],
  },
];
// The commands that read files are one file each, for the same reason. `verify` has a second bundle for its rarer uses.
const READERS = [
  ...["lint", "classify", "show", "diff", "import"].map((name) => ({ in: `harness/cli/${name}.ts`, out: name })),
  {
    in: "harness/cli/verify.ts",
    out: "verify-files",
    without: ["./live.ts", "../../verify/budget-files.ts", "junit-report-builder"],
  },
  { in: "harness/verify/form-worker.ts", out: "form-worker" },
];

const leavingOut = (paths) => ({
  name: "leaving-out",
  setup: (plugin) =>
    plugin.onResolve({ filter: /./ }, ({ path, kind }) =>
      kind === "dynamic-import" && paths.includes(path) ? { external: true } : undefined,
    ),
});

// A replay that goes well redacts nothing, and a stand-in judges its host late. Neither can wait for `import()` when the
// time comes, so these modules are CommonJS files, which the first call of one of their functions loads.
const ON_DEMAND = [
  { in: "harness/redact/conversation.ts", out: "redactor" },
  { in: "harness/stand-in/rulebook.ts", out: "rulebook" },
];
const onDemand = (module) => ({
  name: `${module.out}-on-demand`,
  setup: (plugin) =>
    plugin.onLoad({ filter: new RegExp(`${module.in.replaceAll("/", "[\\\\/]")}$`) }, ({ path }) => ({
      contents: [
        'import { createRequire } from "node:module";',
        ...Array.from(
          readFileSync(path, "utf8").matchAll(/^export function (\w+)/gm),
          ([, name]) =>
            `export const ${name} = (...args) => createRequire(import.meta.url)("./${module.out}.cjs").${name}(...args);`,
        ),
      ].join("\n"),
    })),
});

// The library's `verify` uses a part of most modules. In the same build, it would cut what every import loads into many
// more chunks.
const verifyApart = {
  name: "verify-apart",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^\.\/verify\.ts$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { path: "./verify.js", external: true } : undefined,
    ),
};

// To import one of Node's modules is to run all its getters, which load much more of Node.
const lightBuiltIns = {
  name: "light-built-ins",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: "built-in", sideEffects: false }));
    plugin.onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: Object.keys(process.getBuiltinModule(path))
        .map((name) => `export const ${name} = /* @__PURE__ */ (() => process.getBuiltinModule("${path}").${name})();`)
        .join("\n"),
    }));
  },
};

const PROGRAMS = [
  { in: "bin/acp-replay.ts", out: "acp-replay" },
  { in: "harness/conformance/of-host/relay.ts", out: "check-relay" },
];

const common = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
  define: { TEST_BUILD: "false" },
  minifySyntax: true,
  metafile: true,
  legalComments: "none",
};
// Bundled libraries load in half the time, and an install is spared their types, maps and other builds.
const bundled = {
  ...common,
  outdir: "dist/bin",
  // This keeps an install small. Names stay, and lines stay short, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 500,
  // msw loads this only for a GraphQL handler, and the model has none.
  external: ["graphql"],
  banner: {
    js: 'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);',
  },
};
// The library shares these with the program that imports it, types and all.
const shared = [...Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies), "vitest"];
const named = (files) => files.map((file) => ({ in: file, out: basename(file, ".ts") }));
const commands = named(globSync("harness/cli/*.ts")).filter(({ out }) => !READERS.some((reader) => reader.out === out));

rmSync("dist", { recursive: true, force: true });
// Each file in tools/generate/ writes something that the sources import or read, such as compiled schemas.
for (const file of globSync("*.mjs", { cwd: "tools/generate" }).sort()) await import(`./generate/${file}`);
const builds = await Promise.all([
  build({ ...common, entryPoints: PROGRAMS, outdir: "dist/bin", splitting: false }),
  ...LEAN.map(({ without, splitting = false, ...command }) =>
    build({
      ...bundled,
      entryPoints: [command],
      banner: {},
      minify: true,
      splitting,
      plugins: [leavingOut(without), ...(splitting ? [] : [lightBuiltIns, ...ON_DEMAND.map(onDemand)])],
      chunkNames: `${command.out}-[hash]`,
    }),
  ),
  ...READERS.map(({ without = [], ...command }) =>
    build({
      ...bundled,
      entryPoints: [command],
      minify: true,
      splitting: false,
      plugins: [leavingOut(without), lightBuiltIns],
    }),
  ),
  build({
    ...bundled,
    entryPoints: commands.map((command) => (command.out === "record" ? { ...command, out: "record-remote" } : command)),
  }),
  build({
    ...common,
    entryPoints: ON_DEMAND,
    outdir: "dist/bin",
    outExtension: { ".js": ".cjs" },
    // `createRequire` takes a path as well as a URL.
    define: { ...common.define, "import.meta.url": "__filename" },
    format: "cjs",
    splitting: false,
    minify: true,
  }),
  // Inside the bundle of `record`, this would add a chunk to every start, on any system.
  build({ ...bundled, entryPoints: named(["harness/live/process-windows.ts"]) }),
  build({
    ...bundled,
    entryPoints: named(globSync("harness/entries/*.ts")),
    outdir: "dist/lib",
    external: [...bundled.external, ...shared],
    plugins: [verifyApart],
  }),
  build({
    ...bundled,
    entryPoints: named(["harness/readers/verify.ts"]),
    outdir: "dist/lib",
    chunkNames: "verify-[hash]",
    external: [...bundled.external, ...shared],
  }),
]);
writeFileSync("dist/LICENCES.txt", licenceNotices(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))));
if (process.argv.includes("--types")) execSync("tsc --emitDeclarationOnly", { stdio: "inherit" });
