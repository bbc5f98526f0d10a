import { lineOf } from "../../../live/endpoint.ts";
import { specUrl } from "../../../protocol/finding.ts";
import { CheckStop, fail, warn } from "../../verdict.ts";
import { completes } from "../expect.ts";
import type { HostCheck } from "../host.ts";
import { practice } from "../practice.ts";
import { PROBING } from "../probe.ts";
import { ANSWER } from "../turn.ts";

const STDIO = { level: "MUST", spec: [specUrl("transports#stdio", 1)], onScreen: true } as const;
const LATE = "Afterword6071";

export const FRAMING_CHECKS: HostCheck[] = [
  {
    ...STDIO,
    ...practice("longLine"),
    ...PROBING,
    id: "robustness/long-line",
    requires: "128 KiB of text on one line arrives intact.",
    faults: ["framing"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      const words = numbered(8192);
      turn.say(`${words.join(" ")}\n`);
      await turn.sync();
      turn.end();
      await completes(host, words);
    },
  },
  {
    ...STDIO,
    ...practice("longLine"),
    id: "robustness/huge-line",
    buildsOn: ["robustness/long-line", "protocol/every-update"],
    requires: "A message of 20 MiB arrives.",
    faults: ["framing"],
    async run(host) {
      const turn = await (await host.start({ slowness: 4 })).prompt();
      // The bulk is not text, so that a host need not print it.
      turn.send(turn.textMessage(`${ANSWER}\n`, { _meta: { "example.com/bulk": "lorem ipsum ".repeat(1_750_000) } }));
      turn.answer("");
      await completes(host);
    },
  },
  {
    ...STDIO,
    id: "robustness/split-character",
    ...PROBING,
    requires: "A message arrives intact when a write ends inside one of its characters.",
    faults: ["framing"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      const words = ["two2é2bytes", "three3漢3bytes", "four4🦉4bytes"];
      turn.begin();
      for (const word of words) {
        const bytes = Buffer.from(lineOf(turn.textMessage(`${word}\n`)));
        const cut = bytes.findIndex((byte) => byte > 127) + 1;
        await turn.sync(bytes.subarray(0, cut));
        turn.peer.write(bytes.subarray(cut));
      }
      turn.answer("");
      await completes(host, words);
    },
  },
  {
    ...STDIO,
    id: "robustness/line-separators",
    requires: "Only a newline ends a message: text that holds U+2028, U+2029 or U+0085 arrives.",
    faults: ["framing", "lost-text"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      const words = ["2028", "2029", "0085"].flatMap((code) => {
        turn.say(`BeforeU${code} ${String.fromCharCode(Number.parseInt(code, 16))} AfterU${code}\n`);
        return [`BeforeU${code}`, `AfterU${code}`];
      });
      turn.answer();
      await completes(host, [...words, ANSWER]);
    },
  },
  {
    ...STDIO,
    ...practice("strayOutput"),
    id: "robustness/stray-output",
    requires: "The host passes over a banner, a blank line and a bare JSON value on the agent's stdout.",
    provokes: true,
    faults: ["framing"],
    async run(host) {
      const agent = await host.start({
        on: {
          initialize(_call, peer, plainly) {
            peer.write("Example Agent 1.0 is ready\n");
            plainly();
          },
        },
      });
      const turn = await agent.prompt();
      turn.begin();
      turn.peer.write('[info] loading {plugins}\n\n42\n"ready"\ntrue\nnull\n');
      turn.answer();
      await completes(host);
    },
  },
  {
    ...STDIO,
    ...practice("unreadStderr"),
    id: "robustness/stderr-flood",
    requires: "An agent that logs 2 MiB to stderr is never blocked.",
    faults: ["unread-stderr"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      turn.process.log(`${"debug: nothing to report. ".repeat(40)}\n`.repeat(2048));
      turn.answer();
      await completes(host).catch((error: Error) => {
        const blocked = error instanceof CheckStop && !turn.peer.ended;
        throw blocked ? new CheckStop("fail", `${error.message} Nothing seems to read the agent's stderr.`) : error;
      });
    },
  },
  {
    ...STDIO,
    ...practice("racingText"),
    id: "robustness/text-with-result",
    requires: "Text that comes in the same write as the turn's end is kept, in order.",
    faults: ["lost-text"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      const words = numbered(20);
      turn.send(...words.map((word) => turn.textMessage(`${word}\n`)), turn.endMessage());
      await completes(host, words);
    },
  },
  {
    ...STDIO,
    ...practice("lateText"),
    id: "robustness/late-text",
    ...PROBING,
    requires: "Text that comes 100 ms after the turn's end is kept. A host that has left by then only gets a warning.",
    faults: ["lost-text"],
    async run(host) {
      const turn = await (await host.start({ outlives: "input" })).prompt();
      turn.answer();
      turn.process.pause(100);
      turn.say(`${LATE}\n`);
      const listening = await turn.sync();
      turn.process.leave();
      const ending = await host.ending(`shows ${ANSWER} and ${LATE}`);
      await completes(host);
      if (!ending || ending.text.includes(LATE)) return;
      if (listening) fail("The host read text that came after the turn's end, and dropped it.");
      warn("The host had stopped listening 100 ms after the turn's end, so it lost the text that came then.");
    },
  },
];

function numbered(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `word${String(index).padStart(8, "0")}end`);
}
