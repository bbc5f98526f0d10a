import { expect, test } from "vitest";
import { mergeDifferences } from "../../harness/vendor-run/differences.ts";
import { vendorText } from "../../harness/verify/vendor-report.ts";

const change = (rank, subject, path, after = "b") => ({ rank, change: "changed", subject, path, before: "a", after });

function report(limit, ...lists) {
  const scenarios = lists.map((differences, at) => ({
    name: `s${at}`,
    file: "",
    status: "changed" as const,
    storedPin: "@a/b@1.0.0",
    differences,
  }));
  return vendorText({ name: "toy", pin: "@a/b@2.0.0", differences: mergeDifferences(scenarios), scenarios }, limit);
}

test("a change that several messages and scenarios repeat is told once", () => {
  const opened = change("modes", "session/new", "result.options[x]");
  const updated = change("modes", "update", "params.update.options[x]");
  expect(report(undefined, [opened, updated], [opened, { ...updated, after: "c" }])).toMatchInlineSnapshot(`
    "toy (@a/b@1.0.0 → 2.0.0): 2 changed
      modes (2)
        session/new and 1 other message, in s0, s1
          result.options[x]: "a" → "b"
        update, in s1
          params.update.options[x]: "a" → "c""
  `);
});

test("every outcome is listed and the rest is cut short, unless a limit is given", () => {
  const many = (rank) => Array.from({ length: 12 }, (_, at) => change(rank, rank, "", `to ${at}`));
  const listed = (limit) => report(limit, [...many("wording"), ...many("outcomes")]).match(/"to \d+"/g).length;
  expect([listed(undefined), listed(1), listed(100)]).toEqual([12 + 2, 2, 24]);
});
