import { readConversation } from "../../harness/recording/conversation.ts";
import { normalise } from "../../harness/recording/normalise.ts";
import { textSource } from "../../harness/recording/source.ts";
import { formatRecording } from "../../harness/recording/steps.ts";
import { AGENTS } from "../../harness/vendors/agents.ts";

/** The entries that `lint` would read from the recording of a conversation. */
export function normalised(entries) {
  return readConversation(textSource(formatRecording(normalise(entries, { agents: AGENTS })))).entries;
}
