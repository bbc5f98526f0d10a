// The packed package under Wine, with Node's Windows build. It needs Debian's wine and wine64.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { examplesIn, isShownAs, readPage } from "../manual/examples.ts";
import { packagePath } from "../support/index.ts";
import { pack } from "../support/packed.ts";
import { onWindows, startWine } from "../support/wine.ts";

const BIN = "node_modules\\acp-replay\\dist\\bin\\acp-replay.js";
const DRIVER = "node node_modules\\acp-replay\\examples\\driver.mjs {agent} {prompt}";
const CANCELLED = "node_modules/acp-replay/recordings/claude/cancel.acp.jsonl";
const { dependencies, devDependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));

/** An agent's package, whose commands npm installs as `.cmd` shims. */
const TOY = {
  "package.json": JSON.stringify({
    name: "toy",
    version: "1.0.0",
    bin: { "toy-agent": "agent.mjs", "toy-args": "args.mjs", "toy-deaf": "deaf.mjs" },
  }),
  "agent.mjs": `#!/usr/bin/env node\n${readFileSync(packagePath("examples/agent.mjs"), "utf8")}`,
  "args.mjs": "#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)));",
  "deaf.mjs": "#!/usr/bin/env node\nconsole.log(process.pid); setInterval(() => {}, 1000);",
};

let project: string;
let wine: Awaited<ReturnType<typeof startWine>>;
const write = (name, text) => writeFileSync(join(project, name), text);
const read = (name) => readFileSync(join(project, name), "utf8");
const acp = (...args) => wine.run(project, "node", BIN, ...args);

async function succeeds(running) {
  const { code, output } = await running;
  expect(code, output).toBe(0);
  return output;
}

function inCmd(name, line) {
  write(`${name}.cmd`, `@${line}\r\n`);
  return wine.run(project, "cmd", "/c", `${name}.cmd`);
}

/** Wine is slow to start a process, and npx slowest of all. The command is on PATH, where npx would put it. */
const shortened = (line) => line.replaceAll("npx ", "").replace(/--only \S+/, "--timeout 120 --only agent-crashes");

/** Runs a Windows script in which `record(...argv)` starts the recorder on pipes, as an editor does. */
function withRecorder(name, source) {
  const start = `import { spawn } from "node:child_process";
    const record = (...argv) => spawn("node", [${JSON.stringify(BIN)}, "record", "--force", "-o", "${name}.jsonl", "--", ...argv]);`;
  write(`${name}.mjs`, `${start}\n${source}`);
  return succeeds(wine.run(project, "node", `${name}.mjs`));
}

async function statusesOf(...args) {
  const { output } = await acp("check", "--timeout", "120", ...args);
  const rows = [...output.matchAll(/^(pass|fail|warn|skip) +(\S+) *(.*)$/gim)];
  expect(rows, output).not.toEqual([]);
  return Object.fromEntries(rows.map(([, status, id, why]) => [id, `${status.toLowerCase()} ${why}`.trim()]));
}

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "acp-replay-wine-"));
  project = join(folder, "my project");
  const [packed, started] = await Promise.all([pack(), startWine(folder, [join(project, "node_modules/.bin")])]);
  wine = started;
  mkdirSync(join(project, "toy"), { recursive: true });
  for (const [name, text] of Object.entries(TOY)) write(`toy/${name}`, text);
  // Vite's native tools need a system library that this Wine lacks, so it gets their WebAssembly builds.
  const overrides = { rollup: "npm:@rollup/wasm-node@4.69.3", esbuild: "npm:esbuild-wasm@0.25.12" };
  write("package.json", JSON.stringify({ name: "user", private: true, type: "module", overrides }));
  const sdk = "@agentclientprotocol/sdk";
  const specs = [
    packed.tarball,
    "./toy",
    "vite@6.4.6",
    `vitest@${devDependencies.vitest}`,
    `${sdk}@${dependencies[sdk]}`,
  ];
  const flags = "--os=win32 --cpu=x64 --install-links --ignore-scripts --no-bin-links --no-audit --prefer-offline";
  await execa("npm", ["install", ...flags.split(" "), ...specs], { cwd: project });
  packed.remove();
  // Only npm on Windows writes shims.
  await succeeds(inCmd("link", "npm rebuild --ignore-scripts"));
  // Wine's cmd.exe drops the rest of a line after a failed `goto`, where Windows goes on. So the shim that npx hands to
  // cmd.exe loses that trick. The agent's shims stay as npm wrote them.
  const shim = "node_modules/.bin/acp-replay.cmd";
  write(shim, read(shim).replace(/^endLocal & goto .* title %COMSPEC% & /m, ""));
  return async () => {
    await wine.stop();
    rmSync(folder, { recursive: true, force: true });
  };
});

vi.setConfig({ maxConcurrency: 2 });

describe.concurrent("under Wine", () => {
  test("the examples of the README and of the guide for hosts run", async () => {
    // Vitest and the matrix of vendors are too slow here, and `cat` is no command of Windows.
    const commands = ["README.md", "docs/guides/host.md"]
      .flatMap((page) => examplesIn(readPage(page)))
      .filter((example) => "command" in example && !/^(npx vitest|cat) |vendors\//.test(example.command));
    expect(commands.length).toBeGreaterThan(6);
    const [, batch, content] = /name the script `(.+?)`, and write `(.+?)`/.exec(readPage("docs/guides/host.md"));
    write(batch, `${shortened(content)}\r\n`);
    for (const example of commands) {
      const line = example.command.replaceAll("\\\n", "").replace("./stand-in", batch).trim();
      const copied = /^cp (\S+\/(\S+)) \.$/.exec(line);
      if (copied) {
        cpSync(join(project, copied[1]), join(project, copied[2]));
        continue;
      }
      const { code, output } = await inCmd("readme", shortened(line));
      expect(code, output).toBe(example.exitCode ?? 0);
      if (example.output && !line.includes("--only")) expect(isShownAs(output, example.output), output).toBe(true);
    }
    expect(read("recordings/hello.acp.jsonl")).toContain("end_turn");
    expect(read("failed.html")).toContain("<html");
    await succeeds(acp("shake", "recordings/hello.acp.jsonl", "--runs", "1", "--", ...DRIVER.split(" ")));
  });

  test("an agent that npm installed is recorded to the same bytes as here, and replays", async () => {
    const record = (file, ...agent) => ["record", "--force", "-o", file, "--", ...agent];
    const run = ["run", "-p", "Say hello", "--"];
    const here = ["node", BIN.replaceAll("\\", "/")];
    write("toy.acp.jsonl", "an old file\n");
    await succeeds(acp(...run, "node", BIN, ...record("toy.acp.jsonl", "toy-agent")));
    const linux = [...here, ...run, ...here, ...record("linux.acp.jsonl", "node", "node_modules/toy/agent.mjs")];
    await execa(linux[0], linux.slice(1), { cwd: project });
    expect(read("toy.acp.jsonl")).toBe(read("linux.acp.jsonl"));
    const replayed = await succeeds(acp(...run, "node", BIN, "agent", "toy.acp.jsonl"));
    expect(replayed).toContain(`Hello. I work in ${onWindows(project)}.`);
    await succeeds(acp("verify", "toy.acp.jsonl", "--agent", "node_modules\\.bin\\toy-agent.cmd", "--host", DRIVER));
    const wrong = await acp("verify", "toy.acp.jsonl", "--host", DRIVER.replace("{prompt}", "Goodbye"));
    expect(wrong).toMatchObject({ code: 1, output: expect.stringContaining("Goodbye") });
  });

  test("arguments stay text, or are refused", async () => {
    const quoted = ["a b", "", "a&echo.>injected", '"&echo.>injected&"', "é^!(x)|", "C:\\dir\\"];
    const any = [...quoted, "%PATH%", "one\r\necho.>injected"];
    write("own.bat", "@node node_modules\\toy\\args.mjs %*\r\n");
    const commands = [["toy-args", ...any], ["own.bat", ...quoted], ["own", "%PATH%"], ["own", "a\nb"], ["absent"]];
    const source = `import { text } from "node:stream/consumers";
      for (const argv of ${JSON.stringify(commands)}) {
        const { stdout, stderr } = record(...argv);
        console.log((await Promise.all([text(stdout), text(stderr)])).join("").split("\\n")[0].trim());
      }`;
    const refused = expect.stringContaining("own.bat is a batch file, so no argument can hold");
    expect((await withRecorder("text", source)).trim().split("\n")).toEqual([
      JSON.stringify(any),
      JSON.stringify(quoted),
      refused,
      refused,
      expect.stringContaining('cannot start the agent "absent": no such file or directory'),
    ]);
    expect(existsSync(join(project, "injected"))).toBe(false);
    expect(await acp("run", "-p", "Hi", "--", "absent")).toMatchObject({ code: 2 });
  });

  test("an agent that ignores its input goes with a recorder that is killed", async () => {
    const source = `import { once } from "node:events";
      const recorder = record("toy-deaf");
      const pid = Number(await once(recorder.stdout, "data"));
      const isAlive = () => { try { return process.kill(pid, 0); } catch { return false; } };
      console.log(isAlive());
      recorder.kill();
      for (let left = 300; left > 0 && isAlive(); left--) await new Promise((done) => setTimeout(done, 100));
      console.log(isAlive());`;
    expect(await withRecorder("killed", source)).toBe("true\nfalse\n");
  });

  test("verify cancels through {cancel}, and without it skips the host", async () => {
    const verify = (host) => succeeds(acp("verify", CANCELLED, "--host", host));
    expect(await verify(`${DRIVER} {cancel}`)).toContain("1 passed");
    expect(await verify(DRIVER)).toMatch(/host skipped: .* no \{cancel\}[\s\S]*0 passed/);
  });

  test("check host judges what it can, and skips the rest", async () => {
    const only = ["protocol/cancel", "terminal-kill", "leftover-wrapped"].flatMap((id) => ["--only", id]);
    const flags = ["--terminals", "--permission={permission}", "--cancel-file={cancel}", "-p", "{prompt}"];
    expect(await statusesOf("host", ...only, "--", "node", BIN, "run", ...flags, "--", "{agent}")).toMatchObject({
      "protocol/cancel": "pass",
      "protocol/terminal-kill": "pass",
      "robustness/leftover-wrapped": expect.stringMatching(/^skip .*Windows/),
    });
    expect(await statusesOf("host", "--only", "protocol/cancel", "--", ...DRIVER.split(" "))).toMatchObject({
      "protocol/cancel": expect.stringMatching(/^skip Windows has no SIGINT/),
    });
  });

  test("check agent does not pass a shutdown whose leftovers it cannot see", async () => {
    const statuses = await statusesOf("agent", "--only", "shutdown/idle", "--", "toy-agent");
    expect(statuses["v1/shutdown/idle"]).toMatch(/^skip .*cannot be seen/);
  });

  test("the fixture replays in process, and gives a stand-in to spawn", async () => {
    cpSync(packagePath("examples/host.test.ts"), join(project, "host.test.ts"));
    cpSync(packagePath("examples/usage-limit.test.ts"), join(project, "usage-limit.test.ts"));
    const vitest = wine.run(project, "node", "node_modules/vitest/vitest.mjs", "run", "--maxWorkers=1");
    expect(await succeeds(vitest)).toMatch(/Tests +2 passed/);
  });

  test("what needs Linux or a POSIX shell is refused", async () => {
    const sealed = await acp("vendor", "check", "claude");
    expect(sealed).toMatchObject({ code: 2, output: expect.stringContaining("this system is not Linux") });
    write("prompt.txt", "Hi");
    const accounts = [{ provider: "claude", auth_kind: "api_key", key_command: "pass show key" }];
    const task = { task_id: "t", worktree: ".", prompt_path: "prompt.txt", accounts };
    write("task.json", JSON.stringify(task));
    const dispatched = await acp("dispatch", "task.json");
    expect(dispatched).toMatchObject({ code: 2, output: expect.stringContaining("needs a POSIX shell") });
  });
});
