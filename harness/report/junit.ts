import type { Builder } from "junit-report-builder";
import { printable } from "./printable.ts";
import { placedMessage, type Result } from "./result.ts";

/**
 * A JUnit XML document, with a suite for each file or group of checks. JUnit has no warnings, so one passes, and its
 * text becomes the case's output. The library is loaded here, because most runs write none.
 */
export async function junitXml(name: string, cases: readonly (Result & { suite: string })[]): Promise<string> {
  // Its types declare a default export, but the builder is the CommonJS module itself.
  const library = (await import("junit-report-builder")).default as unknown as Builder;
  const builder = library.newBuilder().name(xmlText(name));
  for (const suiteName of new Set(cases.map(({ suite }) => suite))) {
    const suite = builder.testSuite().name(xmlText(suiteName));
    for (const result of cases.filter((item) => item.suite === suiteName)) {
      const { id, status, details, ms } = result;
      const message = placedMessage(suiteName, result);
      const testCase = suite.testCase().className(xmlText(suiteName)).name(xmlText(id));
      const text = xmlText([message, details].filter(Boolean).join("\n"));
      if (ms !== undefined) testCase.time(ms / 1000);
      if (status === "skip") testCase.skipped();
      if (status === "fail") testCase.failure(xmlText(message ?? "failed")).stacktrace(text);
      else if (text) testCase.standardOutput(text);
    }
  }
  return `${builder.build()}\n`;
}

function xmlText(text: string): string {
  // XML cannot hold these characters even escaped, and the library guards only the first `]]>` in a CDATA section.
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replaceAll("]]>", "]]\\u003e");
}
