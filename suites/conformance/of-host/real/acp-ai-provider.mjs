// A command line for @mcpc-tech/acp-ai-provider. An abort signal is the AI SDK's way to cancel.
import { parseArgs } from "node:util";
import { createACPProvider } from "@mcpc-tech/acp-ai-provider";
import { generateText } from "ai";

const text = { type: "string" };
const options = { agent: text, prompt: { ...text, multiple: true }, mode: text, session: text };
const { values } = parseArgs({ options });

const provider = createACPProvider({
  command: values.agent,
  session: { cwd: process.cwd(), mcpServers: [] },
  existingSessionId: values.session,
  persistSession: true,
});
const model = provider.languageModel(undefined, values.mode);
const abort = new AbortController();
process.on("SIGINT", () => abort.abort());
try {
  for (const prompt of values.prompt) {
    const { text, finishReason } = await generateText({ model, prompt, abortSignal: abort.signal });
    console.log(text);
    if (finishReason !== "stop") throw new Error(`The turn ended with ${finishReason}.`);
  }
} catch (error) {
  console.error(error);
  process.exitCode = 1;
} finally {
  provider.cleanup();
}
