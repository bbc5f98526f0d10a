import { styleText } from "node:util";

/** Colours `text` when `stream` is a terminal that wants colour. */
export function paint(
  style: Parameters<typeof styleText>[0],
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}
