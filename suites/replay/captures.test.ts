import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { fileSource, openConversation } from "../../harness/files/read.ts";
import { normalise } from "../../harness/recording/normalise.ts";
import { AGENTS } from "../../harness/vendors/agents.ts";
import { entryOf } from "../../harness/wire/entry.ts";
import { parseExact } from "../../harness/wire/exact-json.ts";
import { corpus, hasCorpus } from "../support/index.ts";
import { gist, readCapture } from "./driver.ts";
import { driveInProcess } from "./support.ts";

const names = hasCorpus ? globSync("*/*.jsonl", { cwd: corpus("captures") }).sort() : [];

describe.skipIf(!hasCorpus)("real captures, driven from another folder with other ids", () => {
  test.each(names)("%s", async (name) => {
    const file = corpus("captures", name);
    const frames = readCapture(readFileSync(file, "utf8"));
    const recording = normalise(openConversation(file, { exact: true }).entries, { agents: AGENTS });

    for (const script of [fileSource(file), recording]) {
      const { replayed, verdict } = await driveInProcess(script, frames);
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
