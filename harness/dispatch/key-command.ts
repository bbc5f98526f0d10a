import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { join as shellLine } from "shlex";
import { type ProcessTree, spawnTree, type TreeOptions } from "../live/process-tree.ts";
import { secretsIn } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import { InputError } from "../wire/input-error.ts";
import { systemCause } from "../wire/system-cause.ts";

/** A key command that only this process may see, and the socket at which the agent asks for what it prints. */
export interface PrivateCommand {
  text: string;
  socket: string;
}

/** Programs, flags, paths and pipes. Anything else, such as inline code or a here-document, can carry any text. */
const PLAIN = /^[\p{L}\p{N} _@%+:,./~$"'|{}=-]*$/u;
/** Commands that are known to take only the name of a secret, or to trim what another prints. */
const LOOKS_UP = new RegExp(
  `^(?:${[
    "(?:go)?pass (?:show )?",
    "op (?:read|item get) ",
    "security find-(?:generic|internet)-password ",
    "(?:secret-tool lookup|keyring get|r?bw get|vault (?:kv get|read)|doppler secrets get) ",
    "(?:aws (?:secretsmanager|ssm)|gcloud (?:secrets|auth)|az keyvault) ",
    "(?:cat|head|tail|cut|tr|jq|printenv) ",
  ].join("|")})`,
);
const PRINTS = /\b(?:echo|printf)\b/;
const ONLY_PRINTS = /^\s*(?:echo|printf)\s([^|;&>`(]*)$/;
const FILE_PATH = /^(?:[~.]|\/(?!\/))/;
/** Systems cut a socket's path at about 100 bytes. */
const LONGEST_FOLDER = 55;

const CLIENT =
  'require("stream/consumers").json(require("net").connect(process.argv[1])).then((r) => {' +
  "process.stdout.write(r.stdout); process.stderr.write(r.stderr); process.exitCode = r.code; })";

/**
 * Keeps back a key command that may itself hold a secret, because an adapter copies its settings to command lines,
 * variables and files. The redactor is told what the command spells out.
 */
export function keepPrivate(text: string, redactor: Redactor): PrivateCommand | undefined {
  const opaque = text.split(/[^\w+/=.~-]+/).filter((word) => !FILE_PATH.test(word) && isOpaque(word));
  const found = redactor.find(text).map(({ start, end }) => text.slice(start, end));
  const isPlain = PLAIN.test(text) && !PRINTS.test(text) && text.split("|").every(takesOnlyNames);
  if (isPlain && opaque.length + found.length === 0) return undefined;
  const printed = (ONLY_PRINTS.exec(text)?.[1] ?? "").split(/[\s"']+|\\n/).filter((word) => !/^[-%$]/.test(word));
  redactor.know([...printed, ...opaque, ...found].flatMap(asSecret));
  const root = Buffer.byteLength(tmpdir()) > LONGEST_FOLDER ? "/tmp" : tmpdir();
  return { text, socket: join(root, `acp-${randomUUID()}`, "key") };
}

/** The command that the agent gets in its place. It prints the same, and exits with the same code. */
export function standInFor({ socket }: PrivateCommand): string {
  return shellLine([process.execPath, "-e", CLIENT, socket]);
}

/** Runs the command each time that its stand-in asks, and tells the redactor the key. Returns the function that stops it. */
export async function serveKey(
  { text, socket }: PrivateCommand,
  where: TreeOptions,
  redactor: Redactor,
): Promise<() => Promise<void>> {
  const running = new Set<Promise<ProcessTree>>();
  const fetchKey = async (): Promise<object> => {
    // On stdin, the command shows in no list of processes.
    const starting = spawnTree(["sh"], where);
    running.add(starting);
    const shell = await starting;
    shell.stdin.end(`{ ${text}\n} </dev/null\n`);
    const [stdout, stderr, { code }] = await Promise.all([readAll(shell.stdout), readAll(shell.stderr), shell.exited]);
    if (code === 0) redactor.know(asSecret(stdout));
    // A helper that it has started, such as a passphrase cache, serves the next call too.
    if (shell.members().length === 0) await shell.end();
    return { stdout, stderr: redactor.text(stderr), code };
  };
  const server = createServer((client) => {
    client.on("error", () => {}).unref();
    void fetchKey()
      .catch((error: Error) => ({ stdout: "", stderr: error.message, code: 1 }))
      .then((reply) => client.end(JSON.stringify(reply)));
  });
  const stop = async (): Promise<void> => {
    server.close();
    await Promise.allSettled([...running].map(async (shell) => (await shell).end()));
    rmSync(dirname(socket), { recursive: true, force: true });
  };
  try {
    mkdirSync(dirname(socket), { mode: 0o700 });
    await once(server.listen(socket), "listening");
  } catch (error) {
    await stop();
    throw new InputError(`cannot serve the key here: ${systemCause(error)}. Set TMPDIR to another folder.`, {
      file: socket,
    });
  }
  return stop;
}

/** A weak password looks like any other word, so an unknown program may be given nothing but files. */
function takesOnlyNames(command: string): boolean {
  const [program = "", ...args] = command.trim().split(/ +/);
  if (program.includes("=")) return false;
  return LOOKS_UP.test([basename(program), ...args].join(" ")) || args.every((word) => FILE_PATH.test(word));
}

/** The value, unless it may be an ordinary word, which is not looked for in other text. */
function asSecret(value: string): string[] {
  return secretsIn({ API_KEY: value });
}

function isOpaque(word: string): boolean {
  return (word.match(/[A-Za-z\d]{12,}|[\da-f-]{32,}/g) ?? []).some((run) => /\d/.test(run) && /[A-Za-z]/.test(run));
}
