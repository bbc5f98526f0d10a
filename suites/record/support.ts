import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { ownCommand, packagePath } from "../support/index.ts";

export const ECHO_AGENT = [process.execPath, packagePath("suites/record/programs/echo-agent.mjs")];
export const OUT = ["-o", "a.acp.jsonl"];
export const SECRET = "made-up-Zk3q9Xw2Lm7Pv4Rt8Yb1";

export const node = (code) => [process.execPath, "-e", code];
export const read = (cwd, name = "a.acp.jsonl") => readFileSync(join(cwd, name), "utf8");
export const soon = (look) => expect.poll(look, { timeout: 60_000 });

/** One turn, from the start of `record` to its end. */
export async function converse(cwd, flags, plan = { say: ["Hello"] }, load?) {
  const host = recordingHost(cwd, flags);
  const { prompt, sessionId } = await host.open(load);
  await prompt(plan);
  return { sessionId, ...(await host.close()) };
}

/** A small host in front of `record`, in a process group of its own. */
export function recordingHost(cwd, flags, agent = ECHO_AGENT, wrapper = []) {
  const [node, ...args] = [...wrapper, ...ownCommand("record", ...flags, "--", ...agent)];
  const child = spawn(node, args, { cwd, detached: true, env: { ...process.env, TMPDIR: cwd, TOY_API_KEY: SECRET } });
  const waiting = new Map();
  let stderr = "";
  let id = 0;
  const closed = once(child, "close").then(([code, signal]) => ({ code, signal, stderr }));
  const killAll = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // The group has gone already.
    }
    return closed;
  };
  onTestFinished(killAll);
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (line.includes('"result"') && line.endsWith("}")) waiting.get(JSON.parse(line).id)?.(JSON.parse(line).result);
  });
  const ask = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++id, resolve);
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    });
  return {
    child,
    closed,
    ask,
    killAll,
    async open(load?) {
      const { _meta } = await ask("initialize", { protocolVersion: 1 });
      const { sessionId = load } = await ask(load ? "session/load" : "session/new", {
        sessionId: load,
        cwd,
        mcpServers: [],
      });
      const prompt = (plan) =>
        ask("session/prompt", { sessionId, prompt: [{ type: "text", text: JSON.stringify(plan) }] });
      return { sessionId, prompt, agentPid: _meta.pid };
    },
    close() {
      child.stdin.end();
      return closed;
    },
  };
}
