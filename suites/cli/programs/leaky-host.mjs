// A host that sends secrets, prints them, and always fails. Its arguments after `--` are the agent's command.
// With CAPTURE set, it writes what crossed the wire there, unredacted. The agent's stderr is passed on.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { MCP_SERVERS, PROMPT, SECRETS } from "./secrets.mjs";

const { CAPTURE, PROMPT_END = "" } = process.env;
const [program, ...args] = process.argv.slice(process.argv.indexOf("--") + 1);
const agent = spawn(program, args);
const note = (from, line) => CAPTURE && appendFileSync(CAPTURE, `${JSON.stringify({ from, line })}\n`);
const replies = new Map();

function send(message) {
  const line = JSON.stringify({ jsonrpc: "2.0", ...message });
  note("host", line);
  agent.stdin.write(`${line}\n`);
}

const call = (method, params) =>
  new Promise((resolve) => {
    replies.set(replies.size, resolve);
    send({ id: replies.size - 1, method, params });
  });

async function talk() {
  await call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { result } = await call("session/new", { cwd: process.cwd(), mcpServers: MCP_SERVERS });
  const prompt = [{ type: "text", text: `${PROMPT} and ${SECRETS.mcpEnv}${PROMPT_END}` }];
  if (result) await call("session/prompt", { sessionId: result.sessionId, prompt });
  agent.stdin.end();
}

// A line that comes in two reads changes how it fails, which `shake` can find.
let isUpset = false;
agent.stdout.on("data", (bytes) => {
  isUpset ||= !String(bytes).endsWith("\n");
});
agent.stdin.on("error", () => {});
createInterface({ input: agent.stderr }).on("line", (line) => {
  note("stderr", line);
  console.error(line);
});
createInterface({ input: agent.stdout }).on("line", (line) => {
  note("agent", line);
  const { id, method, params, ...reply } = line.startsWith("{") ? JSON.parse(line) : {};
  if (method === undefined) replies.get(id)?.(reply);
  else if (id !== undefined)
    send({ id, result: { outcome: { outcome: "selected", optionId: params.options?.[0].optionId } } });
});
void talk();
await once(agent, "close");
const own = [SECRETS.stderr, SECRETS.mcpHeader, process.env.DEPLOY_TOKEN];
if (process.argv.includes("--loud")) console.error(`I failed with ${own.join(" and ")}`);
process.exitCode = isUpset ? 3 : 1;
