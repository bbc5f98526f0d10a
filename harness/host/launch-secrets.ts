import type { Redactor } from "../recording/redact/redactor.ts";
import { secretsIn } from "../recording/redact.ts";
import { type KeyRules, keysIn } from "./keys.ts";

/** Tells the redactor the secrets in some variables. One named `…_HEADERS` holds lines of `Name: value`. */
export function learnVariables(redactor: Redactor, env: NodeJS.ProcessEnv, keys: KeyRules): void {
  redactor.know([...secretsIn(env), ...keysIn(env, keys)]);
  const lines = Object.entries(env).flatMap(([name, value = ""]) => (/_HEADERS$/i.test(name) ? value.split("\n") : []));
  const headers = lines.flatMap((line) => {
    const [, name, value] = /^\s*([\w-]+)\s*[:=](.*)$/s.exec(line) ?? [];
    return name && value ? [{ name, value: value.trim() }] : [];
  });
  redactor.json({ headers });
}

/** MCP servers without their secrets, which the redactor knows from then on. */
export function redactServers<Server>(redactor: Redactor, mcpServers: Server[]): Server[] {
  return redactor.json({ mcpServers }).mcpServers;
}
