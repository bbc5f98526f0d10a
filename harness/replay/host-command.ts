import { InputError } from "../wire/input-error.ts";

const NAMES = ["agent", "prompt", "prompt2", "cwd", "mode", "session", "permission"] as const;
const PLACEHOLDER = new RegExp(String.raw`\{(${NAMES.join("|")})\}`, "g");

export type HostPlaceholder = (typeof NAMES)[number];

/** What one run puts in a host command's placeholders. */
export type HostValues = Partial<Record<HostPlaceholder, string | undefined>>;

/** The command line for one run. An argument whose placeholder has no value is left out. */
export function hostArgv(template: readonly string[], values: HostValues): string[] {
  return template
    .filter((word) => placeholdersOf([word]).every((name) => values[name] !== undefined))
    .map((word) => word.replace(PLACEHOLDER, (_match, name: HostPlaceholder) => values[name] as string));
}

/** The placeholders that a template holds. */
export function placeholdersOf(template: readonly string[]): HostPlaceholder[] {
  return NAMES.filter((name) => template.some((word) => word.includes(`{${name}}`)));
}

/** Refuses a template whose host could never reach our agent. */
export function checkTemplate(template: readonly string[]): void {
  if (placeholdersOf(template).includes("agent")) return;
  throw new InputError(
    "the host command has no {agent}. Put it where the agent's path goes, as in: my-host --agent {agent} {prompt}",
  );
}
