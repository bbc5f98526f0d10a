import { type Conversation, entryReader, readConversation } from "../recording/conversation.ts";
import { type SecretPlace, secretFinder } from "../recording/find-secrets.ts";
import type { Header } from "../recording/format.ts";
import { contentLines, isCutShort, refuseCutShort, type Source, type SourceLine } from "../recording/source.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Line } from "../wire/lines.ts";
import { canonicalComparison } from "./canonical.ts";
import { type Golden, goldenOf, type Reading } from "./golden-lines.ts";
import { meter, type Sizes } from "./sizes.ts";

export interface PassOptions {
  readingOf(conversation: Conversation): Reading;
  agents: readonly AgentFacts[];
  redactor: Redactor;
}

/** All that one pass over a file shows. */
export interface Pass {
  source: Source;
  header: Header | undefined;
  reading: Reading;
  secrets: SecretPlace[];
  isCanonical: boolean;
  golden: Golden;
  sizes: Sizes;
}

/**
 * Reads a file once for every question, and keeps no line longer than a question needs it. Each question has its own
 * view of a placeholder: secrets are sought in the text as it is spelt, the normaliser and the sizes need a sample in
 * its place, and a golden names ids as the file does.
 */
export function passOver(source: Source, { readingOf, agents, redactor }: PassOptions): Pass {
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
    const canonical = canonicalComparison(header, agents);
    const { sizes, add } = meter("recording");
    const sampled = entryReader(header, { exact: true });
    const takeSampled = (place?: SourceLine): void => {
      const entries = [...(place ? sampled.read(place) : sampled.end())];
      entries.forEach(add);
      canonical?.push(place?.text, entries);
    };
    function* places(): Generator<SourceLine> {
      for (const place of contentLines({ file: source.file, lines: lines() })) {
        takeSampled(place);
        secrets.push(place);
        yield place;
      }
      takeSampled();
    }
    const golden = goldenOf(conversation, places(), reading);
    return {
      source,
      header,
      reading,
      secrets: secrets.end(),
      isCanonical: canonical?.isSame() === true,
      golden,
      sizes,
    };
  } finally {
    // Whatever stopped the pass, a recorder's mark says more.
    if (!isWhole) refuseCutShort(source);
  }
}
