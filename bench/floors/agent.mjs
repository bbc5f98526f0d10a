// The least that a scripted agent can do. A prompt is a verb, a count and a file of texts to cycle through.
import { once } from "node:events";
import { readFileSync } from "node:fs";

const sessionId = "0b7e1c52-6f3a-4d98-a1c4-52e9d07b8f36";
const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const update = (fields) => line({ method: "session/update", params: { sessionId, update: fields } });
const send = (bytes) => process.stdout.write(bytes) || once(process.stdout, "drain");

const VERBS = {
  async chunks(count, texts) {
    for (let sent = 0; sent < count; ) {
      let batch = "";
      for (const end = Math.min(count, sent + 100); sent < end; sent++) {
        batch += update({
          sessionUpdate: "agent_message_chunk",
          content: { type: "text", text: texts[sent % texts.length] },
        });
      }
      await send(batch);
    }
  },
  async results(count, [text]) {
    const content = [{ type: "content", content: { type: "text", text } }];
    const frame = update({ sessionUpdate: "tool_call", toolCallId: "", title: "Read", status: "completed", content });
    const cut = frame.indexOf('","title"');
    const rest = Buffer.from(frame.slice(cut));
    for (let sent = 0; sent < count; sent++) {
      await send(`${frame.slice(0, cut)}call_${1_000_000 + sent}`);
      await send(rest);
    }
  },
};

async function answer({ method, params }) {
  if (method === "initialize") return { protocolVersion: 1, agentInfo: { name: "bare", version: "1.0.0" } };
  if (method === "session/new") return { sessionId };
  const [verb, count, file] = params.prompt[0].text.split(" ");
  await VERBS[verb]?.(Number(count), JSON.parse(readFileSync(file, "utf8")));
  return { stopReason: "end_turn" };
}

// The driver sends one request at a time, each in one write.
process.stdin.on("data", async (bytes) => {
  const request = JSON.parse(bytes);
  await send(line({ id: request.id, result: await answer(request) }));
});
