import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { installWithNode } from "../../../harness/vendor-run/install.ts";
import { seal } from "../../../harness/vendor-run/seal.ts";
import { ownCommand, packagePath, scratch } from "../../support/index.ts";

// Other people's hosts at exact pins. Each failure listed here was read against the specification and the host's code.

const DRIVERS = packagePath("suites/conformance/of-host/real");
const pin = (name, version, lock) => ({ package: name, version, lock });
const ACPX = pin("acpx", "0.19.1", packagePath("suites/vendor-run/acpx.lock.json"));
const FACTORY = pin("acp-factory", "0.1.14", join(DRIVERS, "acp-factory.lock.json"));
const PROVIDER = pin("@mcpc-tech/acp-ai-provider", "0.2.9", join(DRIVERS, "acp-ai-provider.lock.json"));
const FLAGS = ["--agent={agent}", "--prompt={prompt}", "--prompt={prompt2}", "--mode={mode}", "--session={session}"];

/** Runs `check host` with loopback alone, an empty environment and a scratch HOME. */
async function check(host, args) {
  const { modules, node } = await installWithNode(host);
  const [cwd, HOME] = [scratch(), scratch()];
  cpSync(DRIVERS, cwd, { recursive: true });
  symlinkSync(modules, join(cwd, "node_modules"));
  const { enter, listener, close } = await seal();
  listener.close();
  onTestFinished(close);
  const env = { HOME, PATH: `${node}:${join(modules, ".bin")}:/usr/bin:/bin` };
  const [program, ...rest] = [...enter, ...ownCommand("check", "host", "--json", "--save", scratch(), ...args)];
  const { stdout, stderr, exitCode } = await execa(program, rest, { cwd, env, extendEnv: false, reject: false });
  expect([exitCode, stderr]).toEqual([1, ""]);
  const { checks } = JSON.parse(stdout);
  const having = (status) =>
    Object.fromEntries(checks.filter((result) => result.status === status).map(({ id, message }) => [id, message]));
  return { failed: having("fail"), warned: having("warn") };
}

const says = (text, ...ids) => Object.fromEntries(ids.map((id) => [id, expect.stringContaining(text)]));
const ANY_VERSION = says("version 99", "protocol/unsupported-version");
const STOPS = ["refusal", "max-tokens", "max-turn-requests", "unknown-stop-reason"].map((name) => `breaks/${name}`);
const ANY_STOP = says("exited with code 0", ...STOPS);
const ERROR_TEXT = says("exited with code 0", "breaks/error-text");
const BARE_VALUE = says("exited with code 1", "robustness/stray-output");
const ALWAYS_SET_MODE = {
  ...says("sent session/set_mode", "modes/config-option"),
  ...says("offers no modes", "modes/grouped-option", "modes/not-applied"),
};

test("acpx", async () => {
  const template = ["sh", "acpx.sh", "{agent}", "{prompt}", "{permission}", "--config-option=mode={mode}"];
  const { failed, warned } = await check(ACPX, ["--", ...template]);
  expect(failed).toEqual({
    ...ANY_VERSION,
    ...ANY_STOP,
    ...says("exited with code 0 after a cancelled turn", "protocol/cancel", "protocol/cancel-permission"),
    ...says("sent session/set_config_option", "modes/set-mode"),
    ...says(
      'option "mode"',
      ...["config-option", "grouped-option", "both-forms", "refused", "not-applied"].map((name) => `modes/${name}`),
    ),
  });
  expect(warned).toMatchObject({
    ...ERROR_TEXT,
    ...says("printed nothing", "robustness/agent-crashes", "robustness/agent-quits"),
  });
});

test("acpx with a saved session", async () => {
  const { failed } = await check(ACPX, [
    "--only=set-mode",
    "--",
    "sh",
    "acpx-saved.sh",
    "{agent}",
    "{prompt}",
    "{mode}",
  ]);
  expect(failed).toEqual(says('prompted in the mode "default"', "modes/set-mode"));
});

test("acp-factory", async () => {
  const { failed, warned } = await check(FACTORY, [
    "--",
    "node",
    "acp-factory.mjs",
    ...FLAGS,
    "--permission={permission}",
  ]);
  // It drops an update that races the prompt's result, which can show in any check.
  const lost = Object.keys(failed).filter((id) => failed[id].includes("nowhere in the host's output"));
  expect(failed).toEqual({
    ...ANY_VERSION,
    ...ANY_STOP,
    ...BARE_VALUE,
    ...ALWAYS_SET_MODE,
    ...says("No answer to session/request_permission", "protocol/cancel-permission"),
    ...says('{"line":2,"limit":2}', "protocol/read-range"),
    ...says("nowhere", "robustness/text-with-result", ...lost),
  });
  expect(warned).toMatchObject(ERROR_TEXT);
});

test("@mcpc-tech/acp-ai-provider", async () => {
  const { failed, warned } = await check(PROVIDER, ["--", "node", "acp-ai-provider.mjs", ...FLAGS]);
  expect(failed).toEqual({
    ...ANY_VERSION,
    ...BARE_VALUE,
    ...ALWAYS_SET_MODE,
    ...says("No session/cancel", "protocol/cancel", "protocol/cancel-permission", "protocol/cancel-then-prompt"),
    ...says("needs the capability loadSession", "protocol/load-not-offered"),
    ...says("never settled", "robustness/agent-crashes", "robustness/agent-quits", "robustness/agent-dies-at-start"),
    ...says("left the agent running", "robustness/leftover-wrapped"),
  });
  expect(warned).toMatchObject(ERROR_TEXT);
});
