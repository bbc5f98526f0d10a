import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTextFile, writeTextFile } from "../../harness/host/files.ts";
import { prompted } from "../../scripts-agents/parts.ts";
import { scratch } from "../support/index.ts";
import { play } from "./support/play.ts";

function folders() {
  const root = scratch();
  const [tree, extra, outside] = ["tree", "extra", "tree-outside"].map((name) => join(root, name));
  for (const folder of [tree, extra, outside]) mkdirSync(folder);
  writeFileSync(join(tree, "a.txt"), "one\r\ntwo\nthree");
  writeFileSync(join(outside, "secret"), "secret");
  symlinkSync(outside, join(tree, "folder-link"));
  symlinkSync(join(outside, "secret"), join(tree, "file-link"));
  symlinkSync(join(outside, "new"), join(tree, "dangling"));
  symlinkSync(tree, join(root, "alias"));
  return { root, tree, extra, outside, roots: [join(root, "alias"), extra] };
}

test.each([
  [{}, "one\r\ntwo\nthree"],
  [{ line: 2 }, "two\nthree"],
  [{ limit: 1 }, "one\r\n"],
  [{ line: 2, limit: 1 }, "two\n"],
  [{ line: 9 }, ""],
  [{ limit: 0 }, ""],
])("a read with %j", (range, content) => {
  const { tree, roots } = folders();
  expect(readTextFile({ path: join(tree, "a.txt"), ...range }, roots)).toEqual({ content });
});

test("a missing file, a folder, a relative path and bytes that are no text are errors", () => {
  const { tree, roots } = folders();
  writeFileSync(join(tree, "binary"), Buffer.from([0xff, 0xfe]));
  expect(() => readTextFile({ path: join(tree, "none") }, roots)).toThrow(expect.objectContaining({ code: -32002 }));
  expect(() => readTextFile({ path: tree }, roots)).toThrow("is not a regular file");
  expect(() => readTextFile({ path: "a.txt" }, roots)).toThrow("is not an absolute path");
  expect(() => readTextFile({ path: join(tree, "binary") }, roots)).toThrow("is not UTF-8");
});

test("a write makes the file and its folders, in an additional folder too", () => {
  const { extra, roots } = folders();
  writeTextFile(join(extra, "new/deep/b.txt"), "é", roots);
  expect(readFileSync(join(extra, "new/deep/b.txt"), "utf8")).toBe("é");
});

test.each([
  "../tree-outside/secret",
  "../tree-outside/new",
  "folder-link/secret",
  "folder-link/new/file",
  "folder-link/../tree-outside/secret",
  "file-link",
  "dangling",
  "missing/../folder-link/secret",
])("%s is out of bounds", (way) => {
  const { tree, outside, roots } = folders();
  const path = `${tree}/${way}`;
  expect(() => readTextFile({ path }, roots)).toThrow("is not inside the session's folders");
  expect(() => writeTextFile(path, "x", roots)).toThrow("is not inside the session's folders");
  expect(readdirSync(outside)).toEqual(["secret"]);
  expect(readFileSync(join(outside, "secret"), "utf8")).toBe("secret");
});

test("what was not offered is not served", async () => {
  const { verdict, cwd } = await play(
    (s) =>
      prompted(s)
        .readFile("{{cwd}}/in.txt", "text")
        .request("fs/write_text_file", { sessionId: s.sessionId, path: "{{cwd}}/out.txt", content: "x" })
        .expectError()
        .with({ match: "intent" })
        .say("OK")
        .endTurn(),
    1,
    { files: "read" },
  );
  expect(verdict.status).toBe("consumed");
  expect(existsSync(join(cwd, "out.txt"))).toBe(false);
});
