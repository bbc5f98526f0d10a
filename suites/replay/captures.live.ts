import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { cli, corpus, hasCorpus, scratch } from "../support/index.ts";
import { drive, gist, readCapture } from "./driver.ts";

const files = hasCorpus ? globSync("*/*.jsonl", { cwd: corpus("captures") }).sort() : [];

describe.skipIf(!hasCorpus)("real captures, imported and played by the commands", () => {
  test.each(files)("%s", async (name) => {
    const [capture, file] = [corpus("captures", name), join(scratch(), "a.acp.jsonl")];
    const frames = readCapture(readFileSync(capture, "utf8"));
    expect((await cli(["import", capture, "--from=capture", "-o", file])).exitCode).toBe(0);
    const agent = cli(["agent", file, "--match=exact", "--allow-effects"]);
    const replayed = await drive(frames, (line) => agent.stdin.write(line), createInterface({ input: agent.stdout }));
    agent.stdin.end();
    expect(await agent).toMatchObject({ exitCode: 0, stderr: "" });
    expect(gist(replayed)).toEqual(gist(frames));
  });
});
