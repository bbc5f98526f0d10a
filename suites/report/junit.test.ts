import { expect, test } from "vitest";
import { junitXml } from "../../harness/report/junit.ts";

test("groups cases by suite, and counts failures and skips but not warnings", async () => {
  const xml = await junitXml("run", [
    { suite: "a", id: "one", status: "pass", ms: 500 },
    { suite: "b", id: "two", status: "fail", message: "wrong", details: "line 3" },
    { suite: "a", id: "three", status: "skip", message: "needs {mode}" },
    { suite: "a", id: "four", status: "warn", message: "should not" },
  ]);
  expect(xml).toContain('<testsuites name="run" tests="4" failures="1" errors="0" skipped="1">');
  expect(xml).toContain('<testsuite name="a" tests="3" failures="0" errors="0" skipped="1">');
  expect(xml).toContain('<failure message="wrong"><![CDATA[wrong\nline 3]]></failure>');
  expect(xml).toContain('time="0.5"');
  expect(xml).toContain("needs {mode}");
  expect(xml).toContain("should not");
});

test("recorded text stays text", async () => {
  const text = '"><x>&amp; ]]><y> ]]><z> \u001b[31m \u0000 \ud800 \uffff 😀';
  const xml = await junitXml(text, [
    { suite: text, id: text, status: "fail", message: text },
    { suite: text, id: text, status: "warn", message: text },
  ]);
  expect(xml.replace(/<!\[CDATA\[.*?\]\]>/gs, "")).not.toMatch(/<[xyz]/);
  expect(xml).not.toMatch(/[^\P{Cc}\n]|[\p{Cs}\uffff]/u);
  expect(xml).toContain("\\u001b[31m");
  expect(xml).toContain("😀");
});
