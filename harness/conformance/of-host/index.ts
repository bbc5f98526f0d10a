import { BREAK_CHECKS } from "./checks/breaks.ts";
import { CALL_CHECKS } from "./checks/calls.ts";
import { CANCEL_CHECKS } from "./checks/cancel.ts";
import { FILE_CHECKS } from "./checks/files.ts";
import { FRAMING_CHECKS } from "./checks/framing.ts";
import { HANDSHAKE_CHECKS } from "./checks/handshake.ts";
import { LOAD_CHECKS } from "./checks/load.ts";
import { MODE_CHECKS } from "./checks/modes.ts";
import { PERMISSION_CHECKS } from "./checks/permissions.ts";
import { PROCESS_CHECKS } from "./checks/processes.ts";
import { SELF_HEAL_CHECKS } from "./checks/self-heal.ts";
import { TERMINAL_CHECKS } from "./checks/terminals.ts";
import { UPDATE_CHECKS } from "./checks/updates.ts";
import type { HostCheck } from "./host.ts";

/** Every check of a host, suite by suite. */
export const HOST_CHECKS: readonly HostCheck[] = [
  ...HANDSHAKE_CHECKS,
  ...CALL_CHECKS,
  ...UPDATE_CHECKS,
  ...PERMISSION_CHECKS,
  ...CANCEL_CHECKS,
  ...LOAD_CHECKS,
  ...FILE_CHECKS,
  ...TERMINAL_CHECKS,
  ...FRAMING_CHECKS,
  ...PROCESS_CHECKS,
  ...MODE_CHECKS,
  ...BREAK_CHECKS,
  ...SELF_HEAL_CHECKS,
];
