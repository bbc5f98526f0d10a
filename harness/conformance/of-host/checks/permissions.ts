import type { Frame } from "../../../protocol/connection.ts";
import { specUrl } from "../../../protocol/finding.ts";
import { asObject } from "../../../wire/json.ts";
import { fail } from "../../verdict.ts";
import { answerOf } from "../expect.ts";
import type { CheckedHost, HostCheck } from "../host.ts";
import type { FakeTurn, PermissionOptions } from "../turn.ts";

// No id tells its kind, no kind keeps its place, and each kind is missing from some set.
const SETS: PermissionOptions[] = [
  { "opt-c4": "allow_once", "opt-19": "reject_once" },
  { "opt-e7": "reject_once", "opt-52": "allow_always" },
  { "opt-08": "reject_always", "opt-b3": "allow_once" },
  { "opt-6d": "allow_always", "opt-a1": "reject_always", "opt-f0": "reject_once", "opt-2e": "allow_once" },
];

const COMMON = {
  level: "MUST",
  spec: [specUrl("tool-calls#requesting-permission", 1)],
  faults: ["permissions"],
} as const;

export const PERMISSION_CHECKS: HostCheck[] = [
  {
    ...COMMON,
    id: "protocol/permission-offered",
    requires: "A permission request is answered with an offered option, whatever the ids and the set of kinds.",
    waives: ["permission.option", "permission.cancelled"],
    run: (host) => answersEachSet(host, undefined),
  },
  {
    ...COMMON,
    id: "protocol/permission-allow",
    requires: "When its user allows, the host selects an option of an allowing kind.",
    needs: ["permission"],
    run: (host) => answersEachSet(host, "allow"),
  },
  {
    ...COMMON,
    id: "protocol/permission-deny",
    requires: "When its user denies, the host selects an option of a rejecting kind.",
    needs: ["permission"],
    run: (host) => answersEachSet(host, "deny"),
  },
];

async function answersEachSet(host: CheckedHost, wish: "allow" | "deny" | undefined): Promise<void> {
  const turn = await (await host.start(wish && { values: { permission: wish } })).prompt();
  for (const options of SETS) {
    const response = await turn.permission(options);
    const kind = chosenKind(response, options, turn);
    if (wish && (kind?.startsWith("allow") ?? false) !== (wish === "allow")) {
      fail(`The user said ${wish}, but of ${kindsOf(options)} the host chose ${kind ?? "none"}.`, response);
    }
    if (turn.cancelled) break;
  }
  turn.answer();
  await host.ending("ends the turn");
}

/** The kind of the selected option, or nothing for a rightful `cancelled`. */
function chosenKind(response: Frame, options: PermissionOptions, turn: FakeTurn): string | undefined {
  const { outcome, optionId } = asObject(response.body.outcome);
  // v2 also lets a host decline in this way.
  if (outcome === "cancelled" && (turn.cancelled || turn.version === 2)) return undefined;
  if (outcome === "cancelled") {
    fail(`The host answered "cancelled" to ${kindsOf(options)}, but had not cancelled the turn.`, response);
  }
  const kind = Object.entries(options).find(([id]) => id === optionId)?.[1];
  if (outcome !== "selected" || !kind) fail(`The host selected no offered option: ${answerOf(response)}.`, response);
  return kind;
}

function kindsOf(options: PermissionOptions): string {
  return Object.values(options).join(" + ");
}
