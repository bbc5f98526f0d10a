import { existsSync, realpathSync, statSync } from "node:fs";
import { fileSource } from "../../files/read.ts";
import { readHeader } from "../../recording/conversation.ts";
import { type Header, RECORDING_SUFFIX } from "../../recording/format.ts";
import { InputError } from "../../wire/input-error.ts";

/**
 * Refuses an output that is one of the command's inputs, or a conversation. A flag whose own value was forgotten takes
 * the next word, which must not cost the user a recording. A command that writes recordings says which it may replace.
 */
export function guardOutput(file: string, inputs: readonly string[], isOwn?: (header: Header) => boolean): void {
  const exists = existsSync(file) && statSync(file).isFile();
  if (exists && inputs.some((input) => existsSync(input) && realpathSync(input) === realpathSync(file))) {
    throw new InputError("this input would be overwritten. Give the output a name of its own.", { file });
  }
  const found = exists ? conversationIn(file) : undefined;
  if (found?.header && isOwn?.(found.header)) return;
  if (found || (file.endsWith(RECORDING_SUFFIX) && (exists || !isOwn))) {
    const cause = exists ? "this conversation would be overwritten" : "this is a name for a recording";
    throw new InputError(`${cause}. Give the output a name of its own.`, { file });
  }
}

function conversationIn(file: string): { header: Header | undefined } | undefined {
  try {
    return { header: readHeader(fileSource(file)) };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
