import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { findingsOf } from "../../harness/conformance/attempt.ts";
import { Services } from "../../harness/conformance/of-agent/services.ts";
import { Peer } from "../../harness/conformance/peer.ts";
import { resultOf } from "../../harness/conformance/result.ts";
import { CheckStop, quote } from "../../harness/conformance/verdict.ts";
import { channelPair } from "../../harness/live/channel.ts";
import { Redactor } from "../../harness/redact/redactor.ts";

// Both round to the same double.
const [ODD, EVEN] = ["9007199254740993", "9007199254740992"];
const request = (id, method) => `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{}}\n`;

/** Gives a check's peer the program's lines, and returns what it wrote back. */
async function exchange(side, lines, prepare = () => {}) {
  const [ours, theirs] = channelPair();
  const entries = [];
  const peer = new Peer(ours, side, entries, () => 60_000);
  prepare(peer);
  const written = text(theirs.input);
  theirs.output.write(lines.join(""));
  await peer.until(60_000, () => peer.received.length === lines.length);
  await ours.close();
  return { peer, entries, ids: (await written).match(/(?<="id":)[^,]+/g) };
}

test.each(["host", "agent"])("a check that plays the %s answers an id past 2^53 as it came", async (side) => {
  const { ids } = await exchange(side, [request(ODD, "_x/a"), request(`-${ODD}`, "_x/b"), request(`"${ODD}"`, "_x/c")]);
  expect(ids).toEqual([ODD, `-${ODD}`, `"${ODD}"`]);
});

test("two such ids stay apart, and one can be withdrawn", async () => {
  const method = "session/request_permission";
  const withdrawal = `{"jsonrpc":"2.0","method":"$/cancel_request","params":{"requestId":${ODD}}}\n`;
  const hold = (peer) => new Services(peer).hold.add(method);
  const { ids, entries } = await exchange("host", [request(EVEN, method), request(ODD, method), withdrawal], hold);
  expect(ids).toEqual([ODD]);
  expect(findingsOf(entries, "agent").filter(({ id }) => id.startsWith("id."))).toEqual([]);
});

test("a failure shows such an id as it came", async () => {
  const { peer, entries } = await exchange("agent", [request(ODD, "_x/a")]);
  const verdict = new CheckStop("fail", `The id is ${quote(peer.received[0].message.id)}.`);
  const tried = { verdict, findings: [], entries, output: "", ms: 0 };
  const { message, frames } = resultOf({ id: "a/b", level: "MUST" }, tried, { redactor: new Redactor() });
  expect([message, frames[0].text]).toEqual([`The id is ${ODD}.`, `{"id":${ODD},"method":"_x/a","params":{}}`]);
});
