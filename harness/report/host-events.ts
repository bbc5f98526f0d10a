import { describeResult } from "../dialect/describe.ts";
import type { DispatchEvent, SelfCheck } from "../host/events.ts";
import { paint } from "./paint.ts";
import { printable } from "./printable.ts";

/** Prints a host's events for a person: the agent's text on stdout, and all else on stderr. */
export function eventPrinter(): (event: DispatchEvent) => void {
  const { stdout, stderr } = process;
  const statuses = new Map<string, string>();
  /** The kind of text whose last line is still open. */
  let open: "text" | "thought" | undefined;
  const endLine = (): void => {
    if (open) (open === "text" ? stdout : stderr).write("\n");
    open = undefined;
  };
  return (event) => {
    if (event.type === "text" || event.type === "thought") {
      if (open !== event.type || event.replaces) endLine();
      const text = printable(event.text);
      if (event.type === "text") stdout.write(text);
      else stderr.write(paint("dim", text, stderr));
      open = text.endsWith("\n") ? undefined : event.type;
      return;
    }
    if (event.type === "output") {
      endLine();
      return void process[event.stream].write(`${printable(event.text)}\n`);
    }
    if (event.type === "tool_call") {
      if (statuses.get(event.id) === event.status) return;
      statuses.set(event.id, event.status);
    }
    const line = lineOf(event);
    if (line === undefined) return;
    endLine();
    const isBad = event.type === "error" || (event.type === "outcome" && event.outcome !== "completed");
    stderr.write(`${paint(isBad ? "red" : "dim", printable(line), stderr)}\n`);
  };
}

function lineOf(event: DispatchEvent): string | undefined {
  switch (event.type) {
    case "session_start":
      return `[session] ${event.nativeSessionId}${event.resumed ? " (resumed)" : ""}, protocol v${event.protocol}${checkOf(event.selfCheck)}`;
    case "tool_call":
      return `[tool] ${event.title ?? event.id}: ${event.status}`;
    case "plan":
      return ["[plan]", event.markdown ?? event.entries.map(({ status, content }) => `  ${status}: ${content}`)]
        .flat()
        .join("\n");
    case "question":
      return `[question] ${event.title}`;
    case "answer":
      return `[answer] ${event.optionId ?? event.action}`;
    case "mode":
      return `[mode] ${event.mode}`;
    case "commands":
      return `[commands] ${event.names.map((name) => `/${name}`).join(" ")}`.slice(0, 120);
    case "notice":
      return `[${event.severity}] ${event.text}`;
    case "error": {
      const next = event.retryInMs ? `\nTrying again in ${Math.ceil(event.retryInMs / 1000)} s.` : "";
      return `[error] ${event.class}: ${event.message}${next}`;
    }
    case "replacement":
      return `[replacement] attempt ${event.attempt}`;
    case "attempt":
      return `[attempt ${event.attempt}] ${event.provider}:${event.authKind} on ${event.runtime} (${event.reason})${event.without ? `, without: ${event.without.join(", ")}` : ""}`;
    case "spillover":
      return `[spillover] ${event.cause}${event.continues ? "; the next account is told to go on from what was done" : ""}`;
    case "outcome":
      return `[outcome] ${describeResult(event)}`;
    default:
      return undefined;
  }
}

function checkOf(check: SelfCheck | undefined): string {
  if (!check) return "";
  if (!check.checked) return "; the key self-check cannot run here";
  return `; model keys in the agent's environment: ${check.keys.join(", ") || "none"}`;
}
