import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { channelPair } from "../../../harness/live/channel.ts";

/** Makes channels to a bundled agent that runs in this process. Each has its own state, arguments and stdio. */
export function inProcess(bundle) {
  const run = compileFunction(readFileSync(bundle, "utf8"), ["require", "process", "console"]);
  return (argv, { env }) => {
    const [host, agent] = channelPair();
    // As through a pipe, the agent reads on a later tick, and so never answers inside the host's write.
    const stdin = { on: (event, listener) => agent.input.on(event, (chunk) => setImmediate(listener, chunk)) };
    const own = { argv, env, stdin, stdout: agent.output, exit: () => agent.close() };
    run(createRequire(bundle), own, { log: (line) => agent.output.write(`${line}\n`) });
    return host;
  };
}
