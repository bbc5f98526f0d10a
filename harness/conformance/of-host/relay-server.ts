import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { packagePath } from "../../files/package-path.ts";
import type { Entry } from "../../wire/entry.ts";
import type { FakeAgent, FakeAgentProcess } from "./fake-agent.ts";
import type { Setup } from "./host.ts";

/** How much of what the agent logs is kept for a report. */
const LOG_KEPT = 200;

export interface RelayServer {
  /** Settles when every relay has passed on all its input. */
  drained(): Promise<unknown>;
  /** Makes every relay exit. */
  close(): void;
}

/** The command line of an agent that relays to the server at `path`. */
export function relayCommand(path: string, { wrapper, outlives }: Setup): string[] {
  // These are meant for the host, and each can double the time that Node takes to start.
  const node = ["/usr/bin/env", "-u", "NODE_OPTIONS", "-u", "NODE_EXTRA_CA_CERTS", process.execPath];
  const relay = [...node, packagePath("dist/bin/check-relay.js"), path, ...(outlives ? [outlives] : [])];
  return wrapper ? ["/bin/sh", "-c", wrapper, "wrapper", ...relay] : relay;
}

/** Listens on a local socket, and gives `agent` each relay that connects as one of its processes. */
export async function serveRelays(
  path: string,
  agent: FakeAgent,
  { outlives }: Setup,
  entries: Entry[],
): Promise<RelayServer> {
  const sockets: Socket[] = [];
  const inputs: Promise<void>[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.push(socket.on("error", () => {}));
    const inputEnded = new Promise<void>((resolve) => socket.once("end", resolve).once("close", resolve));
    inputs.push(inputEnded);
    socket.once("data", (first) => {
      const newline = first.indexOf("\n");
      const order = (name: string, value: string | number = ""): void => void socket.write(`${name} ${value}\n`);
      const relay: FakeAgentProcess = {
        pid: Number(first.subarray(0, newline)),
        write: (bytes) => order("out", bytes.toString("base64")),
        log(text) {
          entries.push({ kind: "stderr", text: `${text.slice(0, LOG_KEPT).trimEnd()}\n`, line: entries.length + 1 });
          order("err", Buffer.from(text).toString("base64"));
        },
        pause(ms) {
          entries.push({ kind: "wait", ms, line: entries.length + 1 });
          order("pause", ms);
        },
        leave: () => void inputEnded.then(() => order("exit", 0)),
        exit(code) {
          entries.push({ kind: "exit", code, line: entries.length + 1 });
          order("exit", code);
        },
      };
      const peer = agent.attach(relay);
      peer.receive(first.subarray(newline + 1));
      socket.on("data", (bytes) => peer.receive(bytes));
      void inputEnded.then(() => peer.end("the host closed the connection"));
      if (!outlives) relay.leave();
    });
  });
  await once(server.listen(path), "listening");
  return {
    drained: () => Promise.all(inputs),
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
