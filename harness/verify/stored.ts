import type { Finding } from "../protocol/finding.ts";
import type { Header } from "../recording/format.ts";
import type { Pin } from "../vendor-run/install.ts";
import type { FileCheck } from "./result.ts";

// What can be asked of a file without running anything.

/** The player acts out a response to no request, as a peer's fault. Unless a golden vouches for it, a line was more likely lost. */
export function checkPaired(findings: readonly Finding[]): FileCheck[] {
  const orphan = findings.find(({ id }) => id === "id.unknown");
  if (!orphan) return [];
  const message =
    "this response answers no request. Restore the request; or, if the fault is meant, --update accepts it.";
  return [{ id: "paired", status: "warn", line: orphan.line, message }];
}

/** A vendor recording must have been made with the version that is pinned now. */
export function checkPin(header: Header | undefined, pins: readonly Pin[]): FileCheck[] {
  if (header?.pin === undefined) return [];
  const pin = String(header.pin);
  const current = pins.filter((row) => pin.startsWith(`${row.package}@`)).map((row) => `${row.package}@${row.version}`);
  if (current.includes(pin)) return [{ id: "pin", status: "pass" }];
  if (current.length === 0) return [{ id: "pin", status: "skip", message: `no catalogue row pins ${pin}.` }];
  const message = `it is stale: it was recorded with ${pin}, and the pin is ${current[0]}. Run vendor record.`;
  return [{ id: "pin", status: "fail", line: 1, message }];
}
