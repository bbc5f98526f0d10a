import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { fileSource } from "../../harness/files/read.ts";
import { normalise } from "../../harness/recording/normalise.ts";
import { AGENTS } from "../../harness/vendors/agents.ts";
import { entriesOf } from "../recording/support/frames.ts";
import { corpus, hasCorpus } from "../support/index.ts";
import { expectReplay } from "./driven.ts";

const names = hasCorpus ? globSync("*/*.jsonl", { cwd: corpus("captures") }).sort() : [];

describe.skipIf(!hasCorpus)("real captures, driven from another folder with other ids", () => {
  test.each(names)("%s", async (name) => {
    const file = corpus("captures", name);
    const capture = readFileSync(file, "utf8");
    const recording = normalise(entriesOf(capture), { agents: AGENTS });
    await expectReplay(fileSource(file), capture);
    const entries = await expectReplay(recording, capture);
    expect(normalise(entries, { agents: AGENTS }).steps, "recording the replay").toEqual(recording.steps);
  });
});
