// A made-up secret for each place in which one can stand.
import { createHash } from "node:crypto";

const digits = (place) => createHash("sha256").update(place).digest("hex").slice(0, 36);

/** These have no shape. Only the variable, flag or field that they come in gives them away. */
const NAMED = ["environment", "argv", "mcpEnv", "mcpHeader", "mcpUrl", "toolInput", "meta", "errorData"];
const SHAPED = "prompt chunks thought title output diff terminal permission error stray stderr".split(" ");

export const SECRETS = Object.fromEntries([
  ...NAMED.map((place) => [place, digits(place)]),
  ...SHAPED.map((place) => [place, `ghp_${digits(place)}`]),
]);

/** The places whose secret `text` holds, whole or cut short. */
export function placesIn(text) {
  const pieces = (place) => Array.from({ length: 27 }, (_, start) => digits(place).slice(start, start + 10));
  return Object.keys(SECRETS).filter((place) => pieces(place).some((piece) => text.includes(piece)));
}

export const PROMPT = `Deploy with ${SECRETS.prompt} and ${SECRETS.environment}`;

export const MCP_SERVERS = [
  { name: "local", command: "/bin/true", args: [], env: [{ name: "SERVICE_TOKEN", value: SECRETS.mcpEnv }] },
  {
    type: "http",
    name: "hosted",
    url: `https://mcp.example/s/${SECRETS.mcpUrl}/mcp`,
    headers: [{ name: "X-Tenant", value: SECRETS.mcpHeader }],
  },
];
