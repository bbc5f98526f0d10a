import { counted } from "../report/clip.ts";
import { paint } from "../report/paint.ts";
import { printable } from "../report/printable.ts";
import type { Result, Status } from "../report/result.ts";
import type { CheckInfo } from "./check.ts";
import type { CheckResult } from "./result.ts";

const COLOURS = { pass: "green", fail: "red", warn: "yellow", skip: "dim" } as const;
const SUMMARY_WORDS: Record<Status, string> = { pass: "passed", fail: "failed", warn: "warned", skip: "skipped" };
const STALE = "The baseline lists it, but it no longer fails. Remove its line, or add --update-baseline.";

/** A whole run for a terminal: a line for each check, then each new failure in full, then the totals. */
export function checksText(results: readonly CheckResult[], ms: number): string {
  const width = Math.max(0, ...results.map(({ id }) => id.length));
  const rows = results.map((result) => {
    const { id, status, baseline } = result;
    const label = baseline ?? status;
    const colour = baseline ? COLOURS[baseline === "known" ? "warn" : "fail"] : COLOURS[status];
    return `${paint(colour, label.padEnd(5))} ${`${id.padEnd(width)}  ${noteOf(result)}`.trimEnd()}`;
  });
  const failures = results
    .filter(({ status, baseline }) => status === "fail" && !baseline)
    .map(
      (result) => `${paint("red", "FAIL")} ${paint("bold", result.id)}\n${failureText(result).replace(/^/gm, "  ")}`,
    );
  return [rows.join("\n"), ...failures, summaryOf(results, ms)].filter(Boolean).join("\n\n");
}

/** All that is known of a failure or a warning. */
export function failureText(result: CheckResult): string {
  const { level, requires, spec, message, findings = [], frames = [], output, recording, rerun } = result;
  const others = findings.filter((finding) => !message?.startsWith(finding.message));
  const links = new Set([...findings.map((finding) => finding.spec), ...spec]);
  const row = (label: string, lines: string[]): string[] =>
    lines.map((line, index) => `${(index === 0 ? label : "").padEnd(10)}${line}`);
  const shown = frames.map(
    ({ line, from, text, marked }) => `${marked ? ">" : " "}${String(line).padStart(3)} ${from.padEnd(5)} ${text}`,
  );
  const lines = [
    message,
    ...row(level, [requires]),
    ...row(
      "Also",
      others.map((finding) => `${finding.message} (${finding.id}, frame ${finding.line})`),
    ),
    ...row("Spec", [...links]),
    ...row("Frames", shown),
    ...row("Printed", output ? output.split("\n") : []),
    ...row("Recording", recording ? [recording] : []),
    ...row("Run alone", rerun ? [rerun] : []),
  ];
  return printable(lines.join("\n"));
}

/** The checks, for `--list`. */
export function checkListText(checks: readonly CheckInfo[]): string {
  const width = Math.max(0, ...checks.map(({ id }) => id.length));
  const rows = checks.map(({ id, level, requires, optIn }) => {
    const note = optIn ? paint("dim", ` On request: ${optIn}`) : "";
    return `${id.padEnd(width)}  ${level.padEnd(6)}  ${requires}${note}`;
  });
  return rows.join("\n");
}

/** A result for a report that knows no baseline: a known failure counts as skipped, and a stale entry as a failure. */
export function plainResult(result: CheckResult): Result {
  const details = result.status === "fail" ? failureText(result).replace(/^.*\n/, "") : undefined;
  if (result.baseline === "stale") return { ...result, status: "fail", message: STALE };
  return { ...result, status: result.baseline ? "skip" : result.status, details };
}

function noteOf({ baseline, message = "" }: CheckResult): string {
  return baseline === "stale" ? STALE : printable(message).replaceAll("\n", " ");
}

function summaryOf(results: readonly CheckResult[], ms: number): string {
  const tally = (word: string, test: (result: CheckResult) => boolean): string[] => {
    const count = results.filter(test).length;
    return count > 0 ? [`${count} ${word}`] : [];
  };
  const parts = [
    ...Object.entries(SUMMARY_WORDS).flatMap(([wanted, word]) =>
      tally(word, ({ status, baseline }) => status === wanted && !baseline),
    ),
    ...tally("known to fail", ({ baseline }) => baseline === "known"),
    ...tally("stale in the baseline", ({ baseline }) => baseline === "stale"),
  ];
  return `${counted(results.length, "check")} in ${(ms / 1000).toFixed(1)} s${parts.length > 0 ? ": " : ""}${parts.join(", ")}.`;
}
