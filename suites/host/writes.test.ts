import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prompted } from "../../scripts-agents/parts.ts";
import { playInProcess } from "./support/play.ts";

const refused = (s, name) =>
  s
    .request("fs/write_text_file", { sessionId: s.sessionId, path: `{{cwd}}/${name}`, content: "x" })
    .expectError()
    .with({ match: "intent" });
const edit = (s, fields) => prompted(s).toolCall({ title: "Edit", kind: "edit", ...fields });
const A = { locations: [{ path: "{{cwd}}/a.txt" }] };
const onlyTools = { ask: ({ toolCallId }) => (toolCallId ? "allow" : "deny") };

test("a write is a question, and every refusal is an event", async () => {
  const { of, cwd, verdict } = await playInProcess((s) => refused(refused(prompted(s), "a.txt"), "../b.txt").endTurn());
  expect(verdict.status).toBe("consumed");
  expect(of("question")).toMatchObject([{ title: `Write ${cwd}/a.txt`, input: { content: "x" } }]);
  expect(of("write")).toMatchObject([
    { path: `${cwd}/a.txt`, status: "refused", reason: expect.stringContaining("did not allow") },
    { status: "refused", reason: expect.stringContaining("not inside") },
  ]);
  expect(existsSync(join(cwd, "a.txt"))).toBe(false);
});

test.each([
  ["its locations", A],
  ["a diff", { content: [{ type: "diff", path: "{{cwd}}/a.txt", newText: "A" }] }],
  ["its input", { rawInput: { file_path: "a.txt" } }],
])("an allowed call writes the file in %s with no second question, and no other", async (_name, fields) => {
  const write = (s) => refused(edit(s, fields).permission("allow").writeFile("{{cwd}}/a.txt", "A"), "b.txt").endTurn();
  const { of, cwd } = await playInProcess(write, 1, onlyTools);
  expect(of("question")).toMatchObject([
    { title: "Edit", paths: [expect.stringContaining("a.txt")] },
    { title: `Write ${cwd}/b.txt` },
  ]);
  expect(of("write").map(({ status }) => status)).toEqual(["done", "refused"]);
  expect(readdirSync(cwd)).toEqual(["a.txt"]);
});

test.each([
  ["has finished", (s) => edit(s, A).permission("allow").toolUpdate({ status: "completed" })],
  ["was in the turn before", (s) => edit(s, A).permission("allow").endTurn().prompt(), ["One", "Two"]],
  ["only reads", (s) => edit(s, { ...A, kind: "read" }).permission("allow")],
  ["named the file only afterwards", (s) => edit(s).permission("allow").toolUpdate(A)],
])("an allowed call that %s opens no write", async (_name, act, prompts?) => {
  const { of, verdict } = await playInProcess((s) => refused(act(s), "a.txt").endTurn(), 1, { ...onlyTools, prompts });
  expect([verdict.status, of("write")[0].status]).toEqual(["consumed", "refused"]);
});

test("a yes does not follow a link that was made while the question was open", async () => {
  const setUp = (cwd) => ({
    ask() {
      writeFileSync(join(cwd, "mine.txt"), "mine");
      symlinkSync(join(cwd, "mine.txt"), join(cwd, "a.txt"));
      return "allow";
    },
  });
  const { of } = await playInProcess((s) => refused(prompted(s), "a.txt").endTurn(), 1, { setUp });
  expect(of("write")).toMatchObject([{ status: "refused", reason: expect.stringContaining("another file") }]);
});
