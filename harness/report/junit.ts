import type { Builder } from "junit-report-builder";
import { printable } from "./printable.ts";

/** One test case, whatever was tested. */
export interface JunitCase {
  /** Cases with the same suite are grouped, in order of first appearance. */
  suite: string;
  name: string;
  /** JUnit has no warnings: a `warn` passes, and its text becomes the case's output. */
  status: "pass" | "fail" | "warn" | "skip";
  /** One line: why it failed, warned or was skipped. */
  message?: string | undefined;
  details?: string | undefined;
  seconds?: number | undefined;
}

/** A JUnit XML document. The library is loaded here, because most runs write none. */
export async function junitXml(name: string, cases: readonly JunitCase[]): Promise<string> {
  // Its types declare a default export, but the builder is the CommonJS module itself.
  const library = (await import("junit-report-builder")).default as unknown as Builder;
  const builder = library.newBuilder().name(xmlText(name));
  for (const suiteName of new Set(cases.map(({ suite }) => suite))) {
    const suite = builder.testSuite().name(xmlText(suiteName));
    for (const { name, status, message, details, seconds } of cases.filter((item) => item.suite === suiteName)) {
      const testCase = suite.testCase().className(xmlText(suiteName)).name(xmlText(name));
      const text = xmlText([message, details].filter(Boolean).join("\n"));
      if (seconds !== undefined) testCase.time(seconds);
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
