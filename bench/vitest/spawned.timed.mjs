import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { test } from "acp-replay/vitest";
import { CONVERSATION, converse, times } from "./host.mjs";

for (const run of times(20)) {
  test(`${run}`, async ({ replay }) => {
    const { command, args } = replay(CONVERSATION);
    const { stdin, stdout } = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
    await converse({ writable: Writable.toWeb(stdin), readable: Readable.toWeb(stdout) });
    stdin.end();
  });
}
