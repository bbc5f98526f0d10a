import { clockOf } from "../classify/clock.ts";
import { describeResult, type ModelUsage, type TurnResult } from "../classify/result.ts";
import { isFolder } from "../files/is-folder.ts";
import { type Classified, classifySource } from "../readers/classify.ts";
import { FleetDialects } from "../readers/fleet-dialects.ts";
import { paint } from "../report/paint.ts";
import { printable } from "../report/printable.ts";
import { countsText, countTurns } from "../report/turn-counts.ts";
import { InputError } from "../wire/input-error.ts";
import { command, UsageError } from "./support/command.ts";
import { conversationSource } from "./support/conversation-source.ts";
import { DIALECT_OPTION } from "./support/dialect-flag.ts";
import type { Output } from "./support/output.ts";

interface ClassifiedFile extends Classified {
  file: string;
}

/** Captures have no suffix of their own. */
const CONVERSATIONS = ".jsonl";

export default command({
  usage: ["classify PATH… [--dialect [AGENT=]NAME|FILE] [--now ISO] [--zone ZONE] [--strict] [--json]"],
  about:
    "Tells how each turn of a recording or a log ended, and why.\n" +
    "For a folder or several files, it counts the turns by agent, version and cause.\n" +
    "There, a --dialect with no AGENT= reads only the agents that have no shipped dialect.",
  examples: ["classify limit.acp.jsonl --now 2027-01-02T17:30:00Z --zone Europe/Berlin", "classify captures"],
  options: {
    dialect: { value: "[AGENT=]NAME|FILE", multiple: true, help: DIALECT_OPTION.help },
    now: { value: "ISO", help: "When the agent spoke (default: the file's own times, if it has any)" },
    zone: { value: "ZONE", help: "The agent's zone, such as Asia/Tokyo (default: the offset in --now)" },
    strict: { help: "Exit 1 unless there are turns and all of them completed" },
    json: { help: "Print the results as JSON" },
  },
  async run({ options, operands, argv, output }): Promise<number> {
    const paths = [...operands, ...argv];
    const [file] = paths;
    if (file === undefined) throw new UsageError("classify takes a file or a folder.");
    const clock = { now: options.now, zone: options.zone };
    // A wrong clock is the command's fault, and no file's.
    clockOf(clock);
    const isMany = paths.length > 1 || isFolder(file);
    const dialects = new FleetDialects(options.dialect ?? [], isMany);
    const read = (name: string): ClassifiedFile => ({
      file: name,
      ...classifySource(conversationSource(name, output), (one) => dialects.choose(one), clock, output.redactor),
    });
    const { files, isWhole } = isMany ? await readAll(paths, read, output) : { files: [read(file)], isWhole: true };
    if (isMany) printCounts(files, options.json === true, output);
    else for (const one of files) printTurns(one, options.json === true, output);
    for (const flag of dialects.unused()) output.complain(unusedText(flag, files));
    if (!isWhole) return 2;
    const turns = files.flatMap((one) => one.turns);
    return options.strict && (turns.length === 0 || turns.some(({ outcome }) => outcome !== "completed")) ? 1 : 0;
  },
});

/** A file that cannot be read is named, and the others are still counted. */
async function readAll(
  paths: string[],
  read: (file: string) => ClassifiedFile,
  output: Output,
): Promise<{ files: ClassifiedFile[]; isWhole: boolean }> {
  const { findRecordings } = await import("../verify/find.ts");
  const names = findRecordings(paths, CONVERSATIONS);
  const files: ClassifiedFile[] = [];
  for (const name of names) {
    try {
      files.push(read(name));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      output.complain(error.message);
    }
  }
  return { files, isWhole: files.length === names.length };
}

function unusedText(flag: string, files: ClassifiedFile[]): string {
  const agents = [...new Set(files.flatMap(({ agent }) => agent ?? []))].join(", ") || "none has a name";
  return `--dialect ${flag} read no file. To use it, write AGENT= before the dialect, with one of these agents: ${agents}.`;
}

function printCounts(files: ClassifiedFile[], asJson: boolean, output: Output): void {
  const counts = countTurns(files);
  if (asJson) output.json({ counts, files: files.map(({ reason: _, ...shown }) => shown) });
  else output.printRendered(`${countsText(counts)}\n\nfiles: ${files.length}`);
}

function printTurns({ file, dialect, reason, turns }: ClassifiedFile, asJson: boolean, output: Output): void {
  const lines = turns.length > 0 ? turns.map((turn) => turnText(turn, file)) : ["There is no turn in this file."];
  if (asJson) output.json({ dialect, turns });
  else output.printRendered([printable(`dialect: ${dialect} (${output.redactor.text(reason)})`), ...lines].join("\n"));
}

function turnText(result: TurnResult, file: string): string {
  const { turn, outcome, message, resetAt, resetPhrase, usage = [], evidence } = result;
  let details = "";
  for (const line of message?.split("\n") ?? []) if (line) details += `\n  > ${line}`;
  details += `\n  ${file}:${evidence.line}: ${evidence.source.replaceAll("_", " ")}: ${evidence.rule}`;
  if (resetPhrase && !resetAt) details += "\n  The reset time is not certain; it may need --now or --zone.";
  for (const used of usage) details += `\n  ${usageText(used)}`;
  const colour = outcome === "completed" && !result.suspected ? "green" : outcome === "break" ? "red" : "yellow";
  const title = turn === undefined ? "before a prompt" : `turn ${turn + 1}`;
  return `${title}: ${paint(colour, printable(describeResult(result)))}${printable(details)}`;
}

function usageText({ model = "tokens", inputTokens = 0, outputTokens = 0 }: ModelUsage): string {
  return `${model}: ${inputTokens} in, ${outputTokens} out`;
}
