import { existsSync, realpathSync } from "node:fs";
import { writeText } from "../../files/write.ts";
import { RECORDING_SUFFIX } from "../../recording/format.ts";
import { InputError } from "../../wire/input-error.ts";

/** Writes a report. A flag whose own value was forgotten takes the next word, which must not cost the user a recording. */
export function writeReport(file: string, text: string, inputs: readonly string[]): void {
  const isInput =
    existsSync(file) && inputs.some((input) => existsSync(input) && realpathSync(input) === realpathSync(file));
  if (isInput || file.endsWith(RECORDING_SUFFIX)) {
    throw new InputError("a report would replace this conversation. Give the report a name of its own.", { file });
  }
  writeText(file, text);
}
