import { writeText } from "../../files/write.ts";
import { guardOutput } from "./guard-output.ts";

/** Writes a report, but never over an input or a conversation. */
export function writeReport(file: string, text: string, inputs: readonly string[]): void {
  guardOutput(file, inputs);
  writeText(file, text);
}
