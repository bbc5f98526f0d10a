import { type Conversation, readConversation } from "../recording/conversation.ts";
import { type SecretPlace, secretFinder } from "../recording/find-secrets.ts";
import type { Header } from "../recording/format.ts";
import { contentLines, isCutShort, refuseCutShort, type Source, type SourceLine } from "../recording/source.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Line } from "../wire/lines.ts";
import { type FileForm, readForm } from "./form.ts";
import { type Golden, goldenOf, type Reading } from "./golden-lines.ts";

export interface PassOptions {
  readingOf(conversation: Conversation): Reading;
  agents: readonly AgentFacts[];
  redactor: Redactor;
}

/** All that a file shows. */
export interface Pass extends FileForm {
  source: Source;
  header: Header | undefined;
  reading: Reading;
  secrets: SecretPlace[];
  golden: Golden;
}

/**
 * Answers every question, and keeps no line longer than a question needs it. Each has its own view of a placeholder:
 * secrets are sought in the text as it is spelt, a golden names ids as the file does, and the form needs a sample in
 * its place. `formApart` is the form, if that is being read meanwhile.
 */
export async function passOver(
  source: Source,
  options: PassOptions,
  formApart?: Promise<FileForm | undefined>,
): Promise<Pass> {
  const meaning = readMeaning(source, options);
  return { source, ...meaning, ...((await formApart) ?? readForm(source, options.agents)) };
}

function readMeaning(source: Source, { readingOf, redactor }: PassOptions): Omit<Pass, "source" | keyof FileForm> {
  let isWhole = false;
  function* lines(): Generator<Line> {
    for (const line of source.lines) {
      if (isCutShort(line)) return;
      yield line;
    }
    isWhole = true;
  }
  try {
    const conversation = readConversation(source, { exact: true });
    const { header } = conversation;
    const reading = readingOf(conversation);
    const secrets = secretFinder(source, header, redactor);
    function* places(): Generator<SourceLine> {
      for (const place of contentLines({ file: source.file, lines: lines() })) {
        secrets.push(place);
        yield place;
      }
    }
    const golden = goldenOf(conversation, places(), reading);
    return { header, reading, secrets: secrets.end(), golden };
  } finally {
    // Whatever stopped the pass, a recorder's mark says more.
    if (!isWhole) refuseCutShort(source);
  }
}
