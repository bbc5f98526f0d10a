import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { expect, test } from "vitest";
import { openConversation } from "../../harness/files/read.ts";
import { scratch } from "../support/index.ts";
import { OUT, recordingHost, SECRET } from "./support.ts";

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

const KILLS = {
  // A host that is killed leaves nothing behind but closed pipes.
  host: ({ child }) => [child.stdin, child.stdout, child.stderr].map((stream) => stream.destroy()),
  proxy: ({ child }) => child.kill("SIGKILL"),
  agent: (_host, agentPid) => process.kill(agentPid, "SIGKILL"),
  all: (host) => host.killAll(),
};

test.runIf(process.platform === "linux")(
  "200 kills at random points leave a file that opens, no secret and no process",
  async () => {
    const cwd = scratch();
    const killOnce = async (run) => {
      const file = join(cwd, `${run}.jsonl`);
      const host = recordingHost(cwd, ["-o", file, ...(run % 5 ? [] : ["--raw"])]);
      const { prompt, agentPid } = await host.open();
      prompt({ secret: ["some text ", null, " "], stream: 1 + (run % 3) * 20 });
      await sleep(Math.random() * 400);
      Object.values(KILLS)[run % 4](host, agentPid);
      await host.closed;
      await expect.poll(() => isRunning(agentPid), { timeout: 60_000 }).toBe(false);
      const entries = [...openConversation(file).entries];
      const said = entries.map(({ message }) => message?.params?.update?.content?.text ?? "").join("");
      expect(said).not.toContain(SECRET.slice(0, 5));
      expect(said).not.toContain(SECRET.slice(10, 15));
    };
    const limit = pLimit(2);
    await Promise.all(Array.from({ length: 200 }, (_, run) => limit(killOnce, run)));
  },
);

test("100 kills amid quick turns lose none that the host saw end", async () => {
  const killOnce = async (run) => {
    const cwd = scratch();
    const flags = [[], ["--raw"], ["--append"], ["--force"]][run % 4];
    if (flags[0] === "--force") writeFileSync(join(cwd, "a.acp.jsonl"), "old");
    const host = recordingHost(cwd, [...OUT, ...flags]);
    const { prompt } = await host.open();
    let seen = 0;
    const next = () => prompt({ say: ["word ".repeat(run * 20)] }).then(() => ++seen && next());
    next();
    await sleep(Math.random() * 200);
    await host.killAll();
    const entries = [...openConversation(join(cwd, "a.acp.jsonl")).entries];
    expect(entries.filter(({ message }) => message?.result?.stopReason).length).toBeGreaterThanOrEqual(seen);
  };
  const limit = pLimit(2);
  await Promise.all(Array.from({ length: 100 }, (_, run) => limit(killOnce, run)));
});
