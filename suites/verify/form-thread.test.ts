import { symlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileSource } from "../../harness/files/read.ts";
import { readForm } from "../../harness/verify/form.ts";
import { FormThread } from "../../harness/verify/form-thread.ts";
import { project, recorded } from "./support.ts";

const LARGE = recorded((s) => s.prompt("Hi").say("word ".repeat(500_000)).endTurn());
const FILES = {
  "a.acp.jsonl": LARGE,
  "b.acp.jsonl": `${recorded()}{"agent":\n`,
  "c.acp.jsonl": recorded().replace('"host":', '"host": '),
};

test.skipIf(availableParallelism() < 2)("a thread gives each file's own form, and none for a broken one", async () => {
  const { cwd } = project(FILES);
  const files = Object.keys(FILES).map((name) => join(cwd, name));
  const thread = new FormThread([join(cwd, "missing"), ...files], []);
  const forms = await Promise.all(files.map((file) => thread.formOf(file)));
  thread.close();
  expect(forms).toEqual([readForm(fileSource(files[0]), []), undefined, readForm(fileSource(files[2]), [])]);
  expect(forms.map((form) => form?.isCanonical)).toEqual([true, undefined, false]);
});

test("small files get no thread, and one that is closed leaves nobody waiting", async () => {
  const { cwd } = project(FILES);
  const [large, , small] = Object.keys(FILES).map((name) => join(cwd, name));
  expect(new FormThread([small], []).formOf(small)).toBeUndefined();
  const thread = new FormThread([large], []);
  thread.close();
  expect(await thread.formOf(large)).toBeUndefined();
});

test("a second name of a file is left to the caller, who may have rewritten it by then", () => {
  const { cwd } = project(FILES);
  const [first, second] = [join(cwd, "a.acp.jsonl"), join(cwd, "z.acp.jsonl")];
  symlinkSync(first, second);
  const thread = new FormThread([first, second], []);
  expect(thread.formOf(second)).toBeUndefined();
  thread.close();
});

test("a file's result is the same beside a large file as alone", async () => {
  const { run } = project(FILES);
  const resultsOf = async (...names) => JSON.parse((await run("verify", "--json", ...names)).stdout).recordings;
  const together = await resultsOf(".");
  expect(together.map(({ status }) => status)).toEqual(["pass", "fail", "fail"]);
  expect(together.slice(1)).toEqual(await resultsOf("b.acp.jsonl", "c.acp.jsonl"));
});
