import { createInterface } from "node:readline";
import { isatty } from "node:tty";
import { type Answer, type Ask, choicesOf, fieldsOf, fillForm, valueFor } from "../../host/questions.ts";
import { aborted } from "../../live/deadline.ts";
import type { Question } from "../../protocol/events.ts";
import { printable } from "../../report/printable.ts";
import { asString } from "../../wire/json.ts";
import type { Output } from "./output.ts";

/** Answers from the command line's policy where there is one, else from the person at the terminal, else declines. */
export function askerFor(
  permission: "allow" | "deny" | undefined,
  answers: ReadonlyMap<string, string>,
  output: Output,
): Ask {
  const hasPerson = isatty(0) && isatty(2);
  let queue: Promise<Answer> = Promise.resolve("deny");
  return (question, signal) => {
    if (question.kind === "permission" && permission) return permission;
    const filled = fillForm(question, answers);
    if (filled !== "deny" || !hasPerson) return filled;
    // An agent may ask several things at once, and a person answers one at a time.
    queue = queue.then(() => (signal.aborted ? "deny" : askPerson(question, signal, output)));
    return queue;
  };
}

/** The host has redacted the question. */
async function askPerson(question: Question, signal: AbortSignal, output: Output): Promise<Answer> {
  // Without line editing the terminal stays in its usual mode, so Ctrl-C is still a signal.
  const reader = createInterface({ input: process.stdin, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  const read = async (prompt: string): Promise<string> => {
    if (signal.aborted) return "";
    output.live(printable(prompt));
    return (await Promise.race([lines.next(), aborted(signal)]))?.value?.trim() ?? "";
  };
  try {
    const heading = `The agent asks: ${question.title}\n`;
    if (question.kind === "permission") {
      const input = question.input === undefined ? "" : `${JSON.stringify(question.input, null, 2)}\n`;
      const files = question.paths ? `Files: ${question.paths.join(", ")}\n` : "";
      const menu = question.options.map(({ name, kind }, index) => `  ${index + 1}. ${name} (${kind})\n`).join("");
      const chosen =
        question.options[Number(await read(`${heading}${input}${files}${menu}Number, or Enter to decline: `)) - 1];
      return chosen ? { optionId: chosen.id } : "deny";
    }
    output.live(printable(`${heading}Enter skips a field. Skip them all to decline.\n`));
    const typed = new Map<string, string>();
    for (const [name, field] of fieldsOf(question)) {
      const prompt = `  ${asString(field.title) ?? name} (${choicesOf(field).join(", ") || field.type}): `;
      let text = await read(prompt);
      while (text && valueFor(field, text) === undefined) text = await read(prompt);
      if (text) typed.set(name, text);
    }
    return fillForm(question, typed);
  } finally {
    reader.close();
  }
}
