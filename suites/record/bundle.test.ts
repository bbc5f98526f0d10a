import { expect, test } from "vitest";
import { builtText } from "../support/built-text.ts";

/** A bundle's text, with that of the chunks which it loads before it runs. */
function loadedAtStart(name) {
  const text = builtText(`bin/${name}`);
  return text + [...text.matchAll(/(?:from|import) ?"\.\/([^"]+)"/g)].map(([, chunk]) => loadedAtStart(chunk)).join("");
}

const LIBRARIES = /ZodError|ExecaError|RE2JSException|\[MSW\]|fast-check/;

test("record and agent start with no heavy library, and record starts its agent before it loads the redactor", () => {
  expect(loadedAtStart("run.mjs")).toMatch(LIBRARIES);
  expect(["agent-script.cjs", "agent-stand-in.cjs", "record.cjs"].map(loadedAtStart).join()).not.toMatch(LIBRARIES);
  expect(["show.cjs", "classify.cjs", "diff.cjs"].map(loadedAtStart).join()).not.toContain("ZodError");
  expect(loadedAtStart("import.cjs")).toContain("password in a URL");
  expect(loadedAtStart("record.cjs")).not.toContain("password in a URL");
});

test("a stand-in starts without the rules", () => {
  expect(loadedAtStart("lint.cjs")).toContain("load.late-history");
  expect(loadedAtStart("agent-stand-in.cjs")).not.toContain("load.late-history");
});
