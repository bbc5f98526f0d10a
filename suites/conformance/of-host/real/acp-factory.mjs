// A command line for acp-factory. The library yields no stop reason, so only an exception fails a turn.
import { parseArgs } from "node:util";
import { AgentFactory } from "acp-factory";

const text = { type: "string" };
const options = { agent: text, prompt: { ...text, multiple: true }, mode: text, session: text, permission: text };
const { values } = parseArgs({ options });

AgentFactory.register("checked", { command: values.agent, args: [] });
const agent = await AgentFactory.spawn("checked", {
  permissionMode: { allow: "auto-approve", deny: "auto-deny" }[values.permission] ?? "interactive",
});
try {
  const session = await (values.session
    ? agent.loadSession(values.session, process.cwd())
    : agent.createSession(process.cwd(), { mode: values.mode }));
  if (values.session && values.mode) await session.setMode(values.mode);
  process.on("SIGINT", () => {
    process.exitCode = 130;
    session.cancel();
  });
  for (const prompt of values.prompt) {
    for await (const { sessionUpdate, content } of session.prompt(prompt)) {
      if (sessionUpdate === "agent_message_chunk") process.stdout.write(content.text ?? "");
    }
  }
} catch (error) {
  console.error(error);
  process.exitCode = 1;
} finally {
  await agent.close();
}
