import { seal } from "../../harness/adapters/seal.ts";

/** Whether this machine allows the namespaces that a seal needs. */
export const canSeal = await seal().then(
  ({ listener, close }) => listener.close() && close().then(() => true),
  () => false,
);
