import { existsSync } from "node:fs";
import type { AcpDialect } from "../../dialect/dialect.ts";
import { readJson } from "../../files/read.ts";
import { peerOf } from "../../protocol/versions.ts";
import type { Conversation } from "../../recording/conversation.ts";
import { vendorOfAgent } from "../../vendors/agents.ts";
import { DIALECT_NAMES, dialectFor, resolveDialect } from "../../vendors/dialects.ts";
import { InputError } from "../../wire/input-error.ts";
import { asObject } from "../../wire/json.ts";

/** A dialect, what to call it, and why it was chosen. */
export interface ChosenDialect {
  name: string;
  dialect: AcpDialect;
  reason: string;
}

/** The `--dialect` option, for a command's `options`. */
export const DIALECT_OPTION = {
  value: "NAME|FILE",
  help: `A JSON file, or ${DIALECT_NAMES.join(", ")} (default: by the agent's name)`,
} as const;

/** The dialect that `--dialect` names, or nothing if the flag was not given. */
export async function dialectFlag(flag: string | undefined): Promise<ChosenDialect | undefined> {
  if (flag === undefined) return undefined;
  const reason = "from --dialect";
  if (DIALECT_NAMES.includes(flag)) return { name: flag, dialect: dialectFor(flag), reason };
  if (!existsSync(flag)) {
    const known = DIALECT_NAMES.join(", ");
    throw new InputError(`there is no dialect or file ${JSON.stringify(flag)}. Give a JSON file, or one of ${known}.`);
  }
  const { parseDialect } = await import("../../dialect/schema.ts");
  const place = { file: flag };
  return { name: flag, dialect: resolveDialect(parseDialect(readJson(flag), place), place), reason };
}

/** The row for an agent that calls itself `agentName`, or else `generic`. */
export function dialectOfAgent(agentName: string | undefined): ChosenDialect {
  const row = vendorOfAgent(agentName);
  const name = row ?? "generic";
  return { name, dialect: dialectFor(name), reason: row ? "from the agent's name" : "no row has this agent's name" };
}

/** The row that a recording's header names, or else the one for its agent. */
export function dialectOfConversation(conversation: Pick<Conversation, "header" | "entries">): ChosenDialect {
  const name = conversation.header?.vendor;
  if (name !== undefined && DIALECT_NAMES.includes(name)) {
    return { name, dialect: dialectFor(name), reason: "from the recording's header" };
  }
  return dialectOfAgent(conversation.header?.agent?.name ?? agentNameIn(conversation.entries));
}

function agentNameIn(entries: Conversation["entries"]): string | undefined {
  for (const entry of entries) {
    if (entry.kind === "message" && entry.from === "agent" && entry.message.result !== undefined) {
      return peerOf(asObject(entry.message.result)).name;
    }
  }
  return undefined;
}
