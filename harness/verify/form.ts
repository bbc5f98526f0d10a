import { entryReader, readHeader } from "../recording/conversation.ts";
import { contentLines, type Source } from "../recording/source.ts";
import type { AgentFacts } from "../recording/volatile.ts";
import type { Entry } from "../wire/entry.ts";
import { canonicalComparison } from "./canonical.ts";
import { meter, type Sizes } from "./sizes.ts";

/** What a file shows when each placeholder is read as a sample. */
export interface FileForm {
  isCanonical: boolean;
  sizes: Sizes;
}

/** Reads a file once, and keeps no line longer than the normaliser needs it. */
export function readForm(source: Source, agents: readonly AgentFacts[]): FileForm {
  const header = readHeader(source);
  const canonical = canonicalComparison(header, agents);
  const { sizes, add } = meter("recording");
  const reader = entryReader(header, { exact: true });
  const take = (entries: Entry[], text?: string): void => {
    for (const entry of entries) add(entry);
    canonical?.push(text, entries);
  };
  for (const place of contentLines(source)) take(reader.read(place), place.text);
  take(reader.end());
  return { isCanonical: canonical?.isSame() === true, sizes };
}
