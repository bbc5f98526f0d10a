import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { processInfo, processTable } from "../../harness/live/process-table.ts";
import { OutputFile } from "../../harness/record/output.ts";
import { Recorder } from "../../harness/record/recorder.ts";
import { SaveScheduler } from "../../harness/record/save-scheduler.ts";
import { Normaliser } from "../../harness/recording/normalise/normaliser.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { AGENTS } from "../../harness/vendors/agents.ts";
import { agent, captureText, entriesOf, frames, host, normalised } from "../recording/support/frames.ts";
import { pairs, converse as reactingRun } from "../recording/support/reacting.ts";
import { scratch } from "../support/index.ts";
import { converse, node, OUT, read, recordingHost, SECRET, soon } from "./support.ts";

const hasProc = process.platform === "linux";

/** Feeds a recorder in this process, as the proxy does. The result says what the host's kill would leave. */
function recorder(raw = false) {
  const path = join(scratch(), "a.jsonl");
  const options = { raw, redactor: new Redactor(), onOversize() {} };
  const scheduler = new SaveScheduler({
    sync: false,
    onWork() {},
    onFault: (error) => expect.unreachable(String(error)),
  });
  scheduler.attach(new Recorder(OutputFile.create(path), options));
  return (lines, size = Infinity) => {
    for (const { from, line } of lines) {
      const bytes = Buffer.from(`${line}\n`);
      for (let at = 0; at < bytes.length; at += size) scheduler.add(from, bytes.subarray(at, at + size));
    }
    return readFileSync(path, "utf8");
  };
}

const f = frames();
const other = frames({ sessionId: "sess-77b0e2" });
const ENDS = {
  "a result": (id) => [f.end(id)],
  "an error": (id) => [agent({ id, error: { code: -32603, message: "No", data: "x".repeat(20_000) } })],
  "a result with no reason": (id) => [agent({ id, result: {} })],
  "an idle state": (id) => [
    agent({ id, result: {} }),
    f.update("state_update", { state: "running" }),
    f.update("state_update", { state: "idle" }),
  ],
};

test.each(Object.keys(ENDS).flatMap((end) => [false, true].map((raw) => [end, raw])))(
  "each quick turn that ends in %s is saved before it is passed on (raw: %s)",
  (end, raw) => {
    const feed = recorder(raw);
    const version = end === "an idle state" ? 2 : 1;
    const lines = [
      host({ id: 0, method: "initialize", params: { protocolVersion: version } }),
      agent({ id: 0, result: { protocolVersion: version } }),
      ...f.opening.slice(2),
      ...frames({ sessionId: "sess-77b0e2", id: () => 99 }).opening.slice(2),
      other.prompt(100),
      other.say("Still at it"),
    ];
    feed(lines);
    for (let id = 2; id < 14; id++) {
      const turn = [f.prompt(id), f.say("Hello"), ...ENDS[end](id)];
      lines.push(...turn);
      const file = feed(turn, id % 2 ? 7 : Infinity);
      expect(raw ? normalised(file) : file).toBe(normalised(lines));
    }
  },
);

test("the file is canonical at each turn's end, while frames move back and old text settles", () => {
  const feed = recorder();
  const lines = [...f.opening];
  feed(lines);
  for (let id = 2; id < 14; id++) {
    const turn = [
      f.update("usage_update", { used: id, size: 99 }),
      ...(id === 4 ? [f.update("available_commands_update", { availableCommands: [] })] : []),
      f.prompt(id, "é ".repeat(id % 3 ? 10 : 400_000)),
      f.say("Hello"),
      f.end(id),
    ];
    lines.push(...turn);
    const file = feed(turn);
    if (id < 5 || id > 10) expect(file === normalised(lines)).toBe(true);
  }
});

test("a file that is saved by its changes alone is the one that a whole preview gives", () => {
  fc.assert(
    fc.property(pairs, (pair) => {
      const options = { agents: AGENTS };
      const output = OutputFile.create(join(scratch(), "a.jsonl"));
      const stepwise = new Normaliser(options, (text) => output.add(text));
      const seen = [];
      for (const entry of entriesOf(captureText(reactingRun(pair)))) {
        seen.push(entry);
        stepwise.push(entry);
        const { kept, text } = stepwise.preview();
        output.save(text, kept);
        // A normaliser's first preview is whole.
        let settled = "";
        const whole = new Normaliser(options, (text) => (settled += text));
        for (const each of seen) whole.push(each);
        const preview = whole.preview().text;
        expect(readFileSync(output.path, "utf8")).toBe(settled + preview);
      }
    }),
    { numRuns: 100 },
  );
});

test.each([["--force"], ["--append"]])("a kill with %s leaves each turn, no litter and no secret", async (flag) => {
  const cwd = scratch();
  if (flag === "--force") writeFileSync(join(cwd, "a.acp.jsonl"), `old ${SECRET}`);
  else await converse(cwd, [...OUT, flag], { secret: [null] });
  const host = recordingHost(cwd, [...OUT, flag]);
  const { prompt } = await host.open();
  for (let turn = 0; turn < 30; turn++) await prompt({ secret: [null] });
  await host.killAll();
  expect(read(cwd).match(/end_turn/g)).toHaveLength(flag === "--force" ? 30 : 31);
  const files = () =>
    readdirSync(cwd, { recursive: true }).filter((name) =>
      statSync(join(cwd, name), { throwIfNoEntry: false })?.isFile(),
    );
  await soon(() => files().filter((name) => !name.startsWith("acp-replay-append-"))).toEqual(["a.acp.jsonl"]);
  for (const name of files()) expect(read(cwd, name)).not.toContain(SECRET.slice(5));
});

test("--sync holds what the host has seen of an open turn", async () => {
  const cwd = scratch();
  const host = recordingHost(cwd, [...OUT, "--sync"]);
  const { prompt } = await host.open();
  host.child.stdout.on("data", (chunk) => chunk.includes("Hello") && host.killAll());
  prompt({ say: ["Hello"], hang: true });
  await host.closed;
  expect(read(cwd)).toContain('"text":"Hello"');
});

const BUSY = node('setInterval(() => {}, 1000); process.on("SIGTERM", () => {}); console.log(process.pid)');

test.runIf(hasProc).each([
  ["its pid", (host) => host.child.kill("SIGKILL")],
  ["its group", (host) => host.killAll()],
  ["its agent", (_host, pid) => process.kill(pid, "SIGKILL")],
])("SIGKILL to %s leaves no process of a recorder's", async (_name, kill) => {
  const host = recordingHost(scratch(), OUT, BUSY);
  const pid = await new Promise((resolve) => host.child.stdout.once("data", (text) => resolve(Number(text))));
  const children = processTable().filter(({ parent }) => parent === host.child.pid);
  expect(children).toHaveLength(2);
  kill(host, pid);
  await soon(() => children.filter((child) => processInfo(child.pid))).toEqual([]);
});
