import { Redactor } from "../recording/redact/redactor.ts";
import { secretsIn } from "../recording/redact.ts";
import type { DispatchEvent } from "./events.ts";
import type { KeyRules } from "./keys.ts";

/**
 * Makes the function that takes secrets out of events. A failure may quote the key that was refused, so errors and
 * outcomes always pass through it. Other events do so only where `keys` are being kept from the agent.
 */
export function redactorFor(
  keys: KeyRules | undefined,
  env: NodeJS.ProcessEnv = process.env,
): <Event extends DispatchEvent>(event: Event) => Event {
  const redactor = new Redactor(secretsIn(env));
  const clean = (_key: string, value: unknown): unknown => (typeof value === "string" ? redactor.text(value) : value);
  return (event) =>
    keys || event.type === "error" || event.type === "outcome" ? JSON.parse(JSON.stringify(event, clean)) : event;
}
