import { expect, test } from "vitest";
import { formatRecording } from "../../harness/recording/steps.ts";
import { replayStreams } from "../../harness/replay/run/in-process.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { INITIALIZE, NEW_SESSION, prompt, start, wireOf } from "./support.ts";

test("a host that reads slowly holds the agent back, and a long script is read only as it is played", async () => {
  const chunks = 600;
  const built = script((s) => start(s).prompt().say("x".repeat(100_000)).endTurn());
  const lines = formatRecording(built).trimEnd().split("\n");
  const [chunk, result] = lines.splice(-2);
  let read = 0;
  function* long() {
    yield* lines;
    for (read = 0; read < chunks; read++) yield chunk;
    yield result;
  }
  const agent = replayStreams({ file: "long", lines: { [Symbol.iterator]: long } });
  await agent.writable.getWriter().write(Buffer.from(wireOf(INITIALIZE, NEW_SESSION, prompt("Hi"))));
  for (let turn = 0; turn < 2 * chunks; turn++) await new Promise(setImmediate);
  expect(agent.player.position.next).toBeLessThan(20);
  expect(read).toBeLessThan(400);

  let bytes = 0;
  const reader = agent.readable.getReader();
  while (bytes < chunks * 100_000) bytes += (await reader.read()).value.length;
  expect((await agent.finish()).status).toBe("consumed");
});
