import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { basename, join } from "node:path";
import { packagePath } from "../../files/package-path.ts";
import { endOf } from "../../live/channel.ts";
import { addEntry } from "../../live/transcript.ts";
import type { Entry } from "../../wire/entry.ts";
import { skip } from "../verdict.ts";
import type { FakeAgent, Setup } from "./fake-agent.ts";
import type { FakeAgentProcess } from "./turn.ts";

/** How much of what the agent logs is kept for a report. */
const LOG_KEPT = 200;

export interface RelayServer {
  /** Where a host connects, if it starts no relay. */
  url?: string;
  /** Settles when every relay has passed on all its input. */
  drained(): Promise<unknown>;
  /** Makes every relay exit. */
  close(): void;
}

/** The local socket of the run that has this folder. Windows keeps such names apart from its files. */
export function socketIn(folder: string): string {
  return process.platform === "win32" ? `\\\\.\\pipe\\${basename(folder)}` : join(folder, "relay");
}

/** The command line of an agent that relays to the server at `path`. */
export function relayCommand(path: string, { wrapper, outlives }: Setup): string[] {
  const script = [packagePath("dist/bin/check-relay.mjs"), path, ...(outlives ? [outlives] : [])];
  if (process.platform === "win32") {
    if (wrapper || outlives) skip("This check needs a POSIX shell and a list of processes, which Windows lacks.");
    return [process.execPath, ...script];
  }
  // These are meant for the host, and each can double the time that Node takes to start.
  const node = ["/usr/bin/env", "-u", "NODE_OPTIONS", "-u", "NODE_EXTRA_CA_CERTS", process.execPath];
  const relay = [...node, ...script];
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
    sockets.push(socket);
    const inputEnded = endOf(socket);
    inputs.push(inputEnded);
    socket.once("data", (first) => {
      const newline = first.indexOf("\n");
      const order = (name: string, value: string | number = ""): void => void socket.write(`${name} ${value}\n`);
      const relay: FakeAgentProcess = {
        pid: Number(first.subarray(0, newline)),
        write: (bytes) => order("out", bytes.toString("base64")),
        log(text) {
          addEntry(entries, { kind: "stderr", text: `${text.slice(0, LOG_KEPT).trimEnd()}\n` });
          order("err", Buffer.from(text).toString("base64"));
        },
        pause(ms) {
          addEntry(entries, { kind: "wait", ms });
          order("pause", ms);
        },
        leave: () => void inputEnded.then(() => order("exit", 0)),
        exit(code) {
          addEntry(entries, { kind: "exit", code });
          order("exit", code);
        },
      };
      const peer = agent.attach(relay, { input: socket, close: async () => void socket.destroy() });
      socket.unshift(first.subarray(newline + 1));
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
