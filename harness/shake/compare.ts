import { unescaped } from "../conformance/of-host/printed.ts";
import { Connection } from "../protocol/connection.ts";
import { speakerOf, textOf } from "../protocol/versions.ts";
import { racingKindOf } from "../recording/racing.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { HostRun } from "../replay/run/run-host.ts";
import { clip } from "../report/clip.ts";

/** Ways to read a text, from the strictest. Hosts wrap, indent and decorate what they print. */
const READINGS: ((text: string) => string)[] = [
  (text) => text.trim(),
  (text) => text.replace(/\s+/g, ""),
  (text) => text.replace(/[^\p{L}\p{N}]+/gu, ""),
];

/**
 * How a run's result differs from the plain run's, if it does: the verdict, the exit code or the agent's text in what
 * the host printed. With `breaksUpText`, the host may print more between the text's characters.
 */
export function differenceOf(
  plain: HostRun,
  run: HostRun,
  breaksUpText: boolean,
  redactor: Redactor,
): string | undefined {
  if (run.timedOut) return "the host did not exit";
  if (run.verdict.status !== "consumed")
    return `the host left the script: ${run.verdict.message.split("\n")[0]?.replace(/^script:\d+: /, "")}`;
  if (run.exitCode !== plain.exitCode)
    return `the host exited ${run.exitCode}, and ${plain.exitCode} without the change`;
  const [before, after] = [unescaped(plain.stdout), unescaped(run.stdout)];
  if (count(after, "\ufffd") > count(before, "\ufffd")) return "the host printed a broken character (\ufffd)";
  const said = passagesOf(run);
  for (const [index, original] of passagesOf(plain).entries()) {
    const text = said[index] ?? "";
    const read = READINGS.find((reading) => holdsInOrder(reading(before), reading(original)));
    if (!read) continue;
    const times = count(read(before), read(original));
    const isWhole = times > 0 && !breaksUpText;
    if (isWhole ? count(read(after), read(text)) === times : holdsInOrder(read(after), read(text))) continue;
    const quoted = (words: string, width: number): string => JSON.stringify(clip(redactor.text(words), width));
    return `the host did not print ${quoted(text, 60)} as before; it printed ${quoted(run.stdout, 200)}`;
  }
  return undefined;
}

/** Whether the host printed all that the agent said, so that a loss would show. */
export function printsText(run: HostRun): boolean {
  const printed = unescaped(run.stdout);
  return passagesOf(run).every((text) => READINGS.some((read) => holdsInOrder(read(printed), read(text))));
}

/** The agent's text, in the stretches between frames that no change moves. */
function passagesOf({ entries }: HostRun): string[] {
  const connection = new Connection();
  const passages = [""];
  for (const entry of entries) {
    if (entry.kind === "message" && entry.from === "host" && entry.message.id === undefined) continue;
    const frame = connection.take(entry);
    if (!frame) continue;
    if (speakerOf(frame.updateKind) === "agent" && !frame.session?.replaying) {
      passages.push(passages.pop() + textOf(frame.update?.content));
    } else if (!racingKindOf(frame) && !frame.method?.startsWith("_")) passages.push("");
  }
  return passages.filter((text) => text.trim());
}

function count(text: string, part: string): number {
  return part ? text.split(part).length - 1 : 0;
}

function holdsInOrder(text: string, part: string): boolean {
  let at = 0;
  for (const character of part) {
    at = text.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}
