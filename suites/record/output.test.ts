import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fileSource } from "../../harness/files/read.ts";
import { continuationOf } from "../../harness/record/append.ts";
import { OutputFile } from "../../harness/record/output.ts";
import { contentLines, cutShortAt, textSource } from "../../harness/recording/source.ts";
import { COPY, MOVED } from "../../harness/recording/unfinished.ts";
import { scratch } from "../support/index.ts";

const disk = vi.hoisted(() => ({ afterWrite: () => {}, limit: Infinity }));

// Each write stops at the end of a page, where a kill can stop it.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const writeSync = (descriptor, bytes, start, length, position) => {
    if (position >= disk.limit) throw new Error("full");
    const size = Math.min(length, 4096 - (position % 4096), disk.limit - position);
    fs.writeSync(descriptor, bytes, start, size, position);
    disk.afterWrite();
    return size;
  };
  return { ...fs, writeSync };
});

const linesOf = (letter, count) => Array.from({ length: count }, (_, n) => `${n} ${letter.repeat(700)}\n`).join("");
const readable = (path) => Array.from(contentLines(fileSource(path)), ({ text }) => `${text}\n`).join("");
const TAILS = ["", "a\n", "bb\n", linesOf("é", 4), linesOf("é", 9), linesOf("ü", 9), `new\n${linesOf("é", 9)}`];

test("a kill at any point of a save leaves the old lines or the new", () => {
  const cwd = scratch();
  for (const [before, after] of TAILS.flatMap((one) => TAILS.map((another) => [one, another]))) {
    const output = OutputFile.create(join(cwd, "a.jsonl"));
    output.add("head\n");
    output.save(before);
    disk.afterWrite = () => expect([`head\n${before}`, `head\n${after}`]).toContain(readable(output.path));
    output.save(after);
    disk.afterWrite = () => {};
    expect(readFileSync(output.path, "utf8")).toBe(`head\n${after}`);
  }
});

test.each([0, 3, 100])("a file with room for %i more bytes is marked as cut short", (room) => {
  const output = OutputFile.create(join(scratch(), "a.jsonl"));
  output.save(linesOf("x", 3));
  expect(cutShortAt(fileSource(output.path))).toBeUndefined();
  disk.limit = linesOf("x", 3).length + room;
  expect(() => output.save(linesOf("y", 4))).toThrow("full");
  output.markCutShort();
  disk.limit = Infinity;
  const left = room === 100 ? 3 : 2;
  expect([readable(output.path), cutShortAt(fileSource(output.path))]).toEqual([linesOf("x", left), left + 1]);
});

test("--append goes on from a file whose lines were being moved", async () => {
  const cwd = scratch();
  vi.stubEnv("TMPDIR", cwd);
  const [path, header, step] = [join(cwd, "a.acp.jsonl"), '{"acpReplay":1}\n', '{"stderr":"kept"}\n'];
  const text = `${header}${MOVED}"std\nerr\n${COPY}\n${step}`;
  expect([...contentLines(textSource(text))]).toHaveLength(2);
  writeFileSync(path, text);
  (await continuationOf(path, false)).output.save(step);
  vi.unstubAllEnvs();
  expect(readFileSync(path, "utf8")).toBe(header + step + step);
});
