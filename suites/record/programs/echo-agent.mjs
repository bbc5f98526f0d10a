// An agent that does what each prompt spells out, as JSON: {say: [...], stderr, exit, hang, stream}.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const update = (update) => send({ method: "session/update", params: { sessionId: params.sessionId, update } });
  const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  if (method === "initialize") send({ id, result: { protocolVersion: 1, _meta: { pid: process.pid } } });
  else if (method === "session/new") send({ id, result: { sessionId: randomUUID() } });
  else if (method !== "session/prompt") send({ id, result: {} });
  else {
    const plan = JSON.parse(params.prompt[0].text);
    const pieces = plan.secret
      ? [...plan.secret].flatMap((step) => step ?? process.env.TOY_API_KEY.match(/.{1,5}/g))
      : [];
    update({ sessionUpdate: "usage_update", used: 1, size: 9 });
    for (const text of [...(plan.say ?? []), ...pieces.slice(0, plan.only)]) say(text);
    if (plan.stream) setInterval(() => Array(plan.stream).fill(pieces).flat().forEach(say), 1).unref();
    if (plan.stderr) process.stderr.write(plan.stderr);
    if (plan.exit) process.exit(plan.exit);
    if (plan.hang || plan.stream) continue;
    send({ id, result: { stopReason: "end_turn" } });
    update({ sessionUpdate: "available_commands_update", availableCommands: [] });
  }
}
