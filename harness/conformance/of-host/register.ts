import { homedir } from "node:os";
import { redactorFor } from "../../redact/conversation.ts";
import { failureText } from "../report.ts";
import type { CheckResult } from "../result.ts";
import { Runner } from "../runner.ts";
import { type CheckSelection, select } from "../select.ts";
import { PLAIN_TURN } from "./checks/handshake.ts";
import { hostTarget } from "./target.ts";

export interface HostTestOptions extends CheckSelection {
  /** A warning fails too. */
  strict?: boolean | undefined;
}

/** One check of a host, for a test runner to register. */
export interface HostTest {
  id: string;
  /** What the host has to do, in one sentence. */
  requires: string;
  /** `report` is the whole text of a failure or a warning, or the reason for a skip. */
  run(): Promise<CheckResult & { report: string }>;
}

/**
 * The checks of `check host` for a command template, as tests. Nothing starts until one of them runs. The plain turn
 * is always the first, since the others are skipped when it fails.
 */
export function hostTests(template: readonly string[], options: HostTestOptions = {}): HostTest[] {
  const redactor = redactorFor(process.env, template);
  const target = hostTarget(template, { redactor });
  const runner = new Runner(target, { strict: options.strict, redactor, home: homedir() });
  return [...new Set([PLAIN_TURN, ...select(target.checks, options)])].map((check) => ({
    id: check.id,
    requires: check.requires,
    async run() {
      const result = await runner.run(check);
      const isWrong = result.status === "fail" || result.status === "warn";
      return { ...result, report: isWrong ? failureText(result) : (result.message ?? "") };
    },
  }));
}
