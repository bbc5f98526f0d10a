import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownCommand, scratch } from "../support/index.ts";
import { node, OUT, read } from "./support.ts";

// It gives a command a pseudo-terminal. Other systems' `script` takes other flags.
const hasScript = spawnSync("script", ["--version"]).stdout?.includes("util-linux");

const LOGIN = node(`
  process.on("SIGINT", () => (console.log("interrupted"), process.exit(9)));
  process.stdin.on("data", (code) => (console.log("got " + code), process.exit(5)));
  console.log("terminal:", [0, 1, 2].every(require("tty").isatty) ? "all" : "not all", "Code?");`);

test.runIf(hasScript).each([
  ["a typed code", "--force", "WDJB-MJHT\n", "got WDJB-MJHT", 5],
  ["Ctrl-C", "--append", "\u0003", "interrupted", 9],
])("in a terminal, %s reaches the agent and %s touches no file", async (_name, flag, keys, reply, exitCode) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "a.acp.jsonl"), "mine");
  const words = ownCommand("record", ...OUT, flag, "--", ...LOGIN).map((word) => `'${word}'`);
  const env = { ...process.env, TMPDIR: cwd, SHELL: "/bin/sh" };
  const terminal = spawn("script", ["-qec", `exec ${words.join(" ")}`, "/dev/null"], { cwd, env });
  onTestFinished(() => void terminal.kill("SIGKILL"));
  let screen = "";
  terminal.stdout.on("data", (text) => {
    screen += text;
    if (screen.trimEnd().endsWith("Code?")) terminal.stdin.write(keys);
  });
  const [code] = await once(terminal, "close");
  expect(screen).toContain("terminal: all");
  expect(screen).toContain(reply);
  expect([code, readdirSync(cwd), read(cwd)]).toEqual([exitCode, ["a.acp.jsonl"], "mine"]);
});
