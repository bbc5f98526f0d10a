import { checkSeal } from "../../harness/vendor-run/seal.ts";

/** Whether this machine allows the namespaces that a seal needs. */
export const canSeal =
  !process.env.ACP_REPLAY_UNSEALED &&
  (await checkSeal().then(
    () => true,
    () => false,
  ));
