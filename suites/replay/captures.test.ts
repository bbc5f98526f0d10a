import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { fileSource, openConversation } from "../../harness/files/read.ts";
import { normalise } from "../../harness/recording/normalise.ts";
import { replayStreams } from "../../harness/replay/in-process.ts";
import { AGENTS } from "../../harness/vendors/agents.ts";
import { entryOf } from "../../harness/wire/entry.ts";
import { parseExact } from "../../harness/wire/exact-json.ts";
import { corpus, hasCorpus } from "../support/index.ts";
import { drive, gist, readCapture } from "./driver.ts";

const names = hasCorpus ? globSync("*/*.jsonl", { cwd: corpus("captures") }).sort() : [];

async function replayInProcess(script, frames) {
  const agent = replayStreams(script, { match: "exact", effects: "allow" });
  const writer = agent.writable.getWriter();
  const lines = createInterface({ input: Readable.fromWeb(agent.readable) });
  const replayed = await drive(frames, (line) => writer.write(Buffer.from(line)), lines);
  return { replayed, verdict: await agent.finish() };
}

describe.skipIf(!hasCorpus)("real captures, driven from another folder with other ids", () => {
  test.each(names)("%s", async (name) => {
    const file = corpus("captures", name);
    const frames = readCapture(readFileSync(file, "utf8"));
    const recording = normalise(openConversation(file, { exact: true }).entries, { agents: AGENTS });

    for (const script of [fileSource(file), recording]) {
      const { replayed, verdict } = await replayInProcess(script, frames);
      expect(verdict.message).toMatch(/is consumed/);
      expect(gist(replayed)).toEqual(gist(frames));
      if (script !== recording) continue;
      const entries = replayed.flatMap(({ from, line, message }, index) => [
        ...(index > 0 && message.method === "initialize" ? [{ kind: "restart", line: index }] : []),
        entryOf(from, line, index, undefined, parseExact),
      ]);
      expect(normalise(entries, { agents: AGENTS }).steps, "recording the replay").toEqual(recording.steps);
    }
  });
});
