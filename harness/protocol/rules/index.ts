import type { Rule } from "../rule.ts";
import { CAPABILITY_RULES } from "./capabilities.ts";
import { HANDSHAKE_RULES } from "./handshake.ts";
import { METHOD_RULES } from "./methods.ts";
import { ANSWER_RULES, ID_RULES } from "./requests.ts";
import { SHAPE_RULES } from "./shapes.ts";
import { ERROR_RULES, WIRE_RULES } from "./wire.ts";

/** Every rule. Those that judge a frame's form come first, since they mask the rest. */
export const RULES: readonly Rule[] = [
  ...WIRE_RULES,
  ...METHOD_RULES,
  ...ID_RULES,
  ...SHAPE_RULES,
  ...ERROR_RULES,
  ...ANSWER_RULES,
  ...HANDSHAKE_RULES,
  ...CAPABILITY_RULES,
];
