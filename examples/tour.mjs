// `npm start`: records one conversation twice, compares the bytes, replays it, and verifies the shipped recordings.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const own = (path) => fileURLToPath(new URL(path, import.meta.url));
const ACP_REPLAY = [process.execPath, own("../dist/bin/acp-replay.js")];
const scratch = mkdtempSync(join(tmpdir(), "acp-replay-tour-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Runs the command in a new folder, with a new made-up key, and gives its exit code. */
function acpReplay(folder, args, stdio = ["ignore", "inherit", "inherit"]) {
  const cwd = join(scratch, folder);
  mkdirSync(cwd);
  const env = { ...process.env, TOY_API_KEY: randomUUID().replaceAll("-", "") };
  return spawnSync(ACP_REPLAY[0], [ACP_REPLAY[1], ...args], { cwd, env, stdio }).status;
}

/** The reference host sends `prompt` to `acp-replay ...agent`. */
const converse = (folder, prompt, ...agent) =>
  acpReplay(folder, ["run", "-p", prompt, "--heal=0", "--", ...ACP_REPLAY, ...agent], ["ignore", "inherit", "ignore"]);

console.log("\n1. Record a toy agent twice, with other folders, ids, times and keys\n");
const files = ["first", "second run"].map((folder) => {
  const file = join(scratch, `${folder}.acp.jsonl`);
  assert.equal(converse(folder, "Say hello", "record", "-o", file, "--", process.execPath, own("agent.mjs")), 0);
  return file;
});

console.log("\n2. Compare the two files\n");
const [first, second] = files.map((file) => readFileSync(file, "utf8"));
console.log(first);
for (const text of [first, second]) console.log(`sha256 ${createHash("sha256").update(text).digest("hex")}`);
assert.equal(first, second);
console.log("The bytes match.");

console.log("\n3. Replay it to the host, with no agent\n");
const verdictFile = join(scratch, "verdict.json");
const verdict = () => JSON.parse(readFileSync(verdictFile, "utf8"));
assert.equal(converse("replay", "Say hello", "agent", files[0], "--verdict", verdictFile), 0);
console.log(`Verdict: ${verdict().status}`);

console.log("\n4. Replay it to a host that sends another prompt\n");
assert.equal(converse("wrong", "Say goodbye", "agent", files[0], "--verdict", verdictFile), 1);
console.log(`Verdict: ${verdict().status}\n${verdict().message}`);

console.log("\n5. Verify the shipped recordings of real adapters\n");
process.exitCode = acpReplay("verify", ["verify", own("../recordings")]) ?? 1;
