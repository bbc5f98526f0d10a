import { once } from "node:events";
import { expect, test } from "vitest";
import { channelPair } from "../../harness/live/channel.ts";
import { Endpoint } from "../../harness/live/endpoint.ts";
import { Connection } from "../../harness/protocol/connection.ts";
import { MAX_WIRE_LINE_BYTES } from "../../harness/wire/limits.ts";

const PATIENT_MS = 60_000;
const MIB = 2 ** 20;

/** A host's endpoint, and the channel of the agent that it talks to. */
function connected(watch = undefined) {
  const [ours, agent] = channelPair();
  const endpoint = new Endpoint(ours, "host", watch);
  const hearsLast = async (...parts) => {
    for (const part of parts) agent.output.write(part);
    agent.output.end();
    await endpoint.until(PATIENT_MS, () => endpoint.closed);
  };
  return { endpoint, agent, hearsLast };
}

function listening(entries = undefined) {
  const { endpoint, ...rest } = connected();
  const heard = [];
  const oversize = () => heard.push("oversize");
  endpoint.listen({ connection: new Connection(), entries, frame: (frame) => heard.push(frame), oversize });
  return { endpoint, heard, ...rest };
}

test("lines are taken whole, however they were cut, and the last needs no newline", async () => {
  const { endpoint, hearsLast } = connected();
  const bytes = Buffer.from("één\n\ntwo\nlast");
  await hearsLast(bytes.subarray(0, 1), bytes.subarray(1, 8), bytes.subarray(8));
  expect(Array.from({ length: 5 }, () => endpoint.take())).toEqual(["één", "", "two", "last", undefined]);
});

test("a watcher sees a line when it is taken or completed, and not when it arrives", async () => {
  const seen = [];
  const { endpoint, hearsLast } = connected((from, line) => seen.push(`${from} ${line}`));
  await hearsLast("early\n");
  endpoint.write("one\ntw");
  endpoint.take();
  endpoint.write("o\n");
  expect(seen).toEqual(["host one", "agent early", "host two"]);
});

test("a writer is held back while much is unread, and nothing is lost", async () => {
  const { endpoint, agent } = connected();
  const line = Buffer.alloc(MIB, "x").fill("\n", MIB - 1);
  const paused = once(endpoint.channel.input, "pause");
  for (let count = 0; count < 20; count++) agent.output.write(line);
  await paused;
  expect(endpoint.bytesReceived).toBe(17 * MIB);
  for (let count = 0; count < 20; count++) {
    expect(await endpoint.until(PATIENT_MS, () => endpoint.take() !== undefined)).toBe(true);
  }
});

test("a listener gets what can be read as a message, numbered with what was sent", async () => {
  const { endpoint, heard, hearsLast } = listening();
  const [sent] = endpoint.send({ id: 1, method: "initialize", params: {} });
  await hearsLast("a banner\n", Buffer.from('{"method":"caf\xe9"}\n', "latin1"), '{"id":1,"result":{}}');
  expect(heard.map(({ line, method }) => [line, method])).toEqual([
    [2, "caf\uFFFD"],
    [3, "initialize"],
  ]);
  expect(heard[1].request).toBe(sent.request);
});

test("an id past 2^53 goes back as it came", async () => {
  const { endpoint, heard, agent, hearsLast } = listening();
  await hearsLast('{"id":9007199254740993,"method":"ask"}\n');
  endpoint.send({ id: heard[0].message.id, result: {} });
  expect(String(agent.input.read())).toBe('{"jsonrpc":"2.0","id":9007199254740993,"result":{}}\n');
});

test("a line past the size limit is reported, and the next is read", async () => {
  const { heard, hearsLast } = listening();
  await hearsLast(Buffer.alloc(MAX_WIRE_LINE_BYTES + 1), '\n{"method":"next"}\n');
  expect(heard).toMatchObject(["oversize", { method: "next" }]);
});

test("one who judges gets both directions as they were written, after the entries of an earlier process", async () => {
  const entries = [{ kind: "restart", line: 1 }];
  const { endpoint, heard, hearsLast } = listening(entries);
  expect(endpoint.write('junk\n{"method":"a"}\n{"met')).toMatchObject([{ method: "a", line: 3 }]);
  await hearsLast('a banner\n{"method":"b"}\n{"method":"unfinished"}');
  endpoint.noteUnterminated(entries);
  expect(heard).toMatchObject([{ method: "b", line: 5 }]);
  expect(entries.slice(1)).toMatchObject([
    { line: 2, from: "host", kind: "noise", content: "junk" },
    { line: 3, from: "host", kind: "message" },
    { line: 4, from: "agent", kind: "noise", content: "a banner" },
    { line: 5, from: "agent", kind: "message" },
    { line: 6, from: "agent", kind: "noise", unterminated: true },
  ]);
});

test("a deaf endpoint reads on, and keeps nothing", async () => {
  const { endpoint, heard, hearsLast } = listening();
  endpoint.deaf = true;
  await hearsLast('{"method":"a"}\n');
  expect([endpoint.closed, heard]).toEqual([true, []]);
});

test("each wait ends by its own condition, or when its time is up", async () => {
  const { endpoint, agent } = connected();
  let told = false;
  const waitsToBeTold = endpoint.until(PATIENT_MS, () => told);
  expect(await endpoint.stir(1)).toBe(false);
  const stirred = endpoint.stir(PATIENT_MS);
  agent.output.write("x");
  expect(await stirred).toBe(true);
  expect(await Promise.race([waitsToBeTold, "still waiting"])).toBe("still waiting");
  told = true;
  endpoint.wake();
  expect(await waitsToBeTold).toBe(true);
});

test("a broken channel is an end", async () => {
  const { endpoint } = connected();
  const stirred = endpoint.stir(PATIENT_MS);
  endpoint.channel.input.destroy(new Error("reset"));
  expect([await stirred, endpoint.closed]).toEqual([true, true]);
});
