import { resolve } from "node:path";
import type { AcpDialect } from "../classify/dialect.ts";
import { isFolder } from "../files/is-folder.ts";
import type { Channel } from "../live/channel.ts";
import { type Clock, systemClock } from "../live/deadline.ts";
import type { LineWatcher } from "../live/endpoint.ts";
import { openChannel } from "../live/open-channel.ts";
import type { ProcessInfo } from "../live/process-table.ts";
import type { ProtocolVersion } from "../protocol/versions.ts";
import { redactorFor, secretsIn } from "../redact/conversation.ts";
import type { Redactor } from "../redact/redactor.ts";
import { InputError } from "../wire/input-error.ts";
import type { JsonObject } from "../wire/json.ts";
import type { HostEvent, SelfCheck } from "./events.ts";
import type { Ask } from "./questions.ts";
import type { Terminals } from "./terminals.ts";

/** How a host starts its agent and treats it. Only `argv` is required. */
export interface HostOptions {
  /** The agent's command. It starts in `cwd`, and never through a shell. Or a remote agent's URL, and its flags. */
  argv: readonly string[];
  /** The worktree. By default, the current folder. */
  cwd?: string | undefined;
  /** The agent's whole environment. By default, ours. */
  env?: NodeJS.ProcessEnv | undefined;
  /** Gets every event, in order. */
  onEvent?: ((event: HostEvent) => void) | undefined;
  /** Gets what no event has: acp-replay's own messages on the agent's stderr, and the end of that after a failing exit. */
  onLog?: ((text: string) => void) | undefined;
  /** Answers the agent's questions. By default, all are declined. */
  ask?: Ask | undefined;
  /** The vendor's dialect, or a function that picks it by the name that the agent gives. By default, the empty one. */
  dialect?: AcpDialect | ((agentName: string | undefined) => AcpDialect) | undefined;
  /** The mode to put the session in. */
  mode?: string | undefined;
  /** The `nativeSessionId` of a session to continue. */
  session?: string | undefined;
  /** How to continue a session where the agent can do both. By default, `resume`. */
  reopen?: "resume" | "load" | undefined;
  /** Awaited whenever a process has its session and its mode, before any prompt goes to it. */
  ready?: (() => Promise<unknown>) | undefined;
  /** The version to ask for. By default 1, and then 2 if the agent speaks only that. */
  protocol?: ProtocolVersion | undefined;
  /** Further folders that the session may use. */
  additionalDirectories?: readonly string[] | undefined;
  mcpServers?: readonly JsonObject[] | undefined;
  /** The `_meta` of the request that opens the session. */
  sessionMeta?: JsonObject | undefined;
  /**
   * The file access that a v1 agent is offered, inside the session's folders. By default `ask`: a write is a question,
   * unless the tool call that names the file was allowed. With `write`, none is.
   */
  files?: "none" | "read" | "ask" | "write" | undefined;
  /** Offers terminals to a v1 agent. Each command is a question first. */
  terminals?: boolean | undefined;
  /** How often to try again after a break that can heal. By default 3; 0 turns self-heal off. */
  heal?: number | undefined;
  /** The wait before the first of those attempts. It doubles each time. By default, 1 s. */
  backoffMs?: number | undefined;
  /** What is sent after a break, in place of a prompt whose tools have already run. */
  continuePrompt?: string | undefined;
  /** The silence after which the agent counts as stalled. By default, 10 minutes. */
  stallMs?: number | undefined;
  /** How long to listen for late text after a turn's end, and for late history after a load. By default, 300 ms. */
  lingerMs?: number | undefined;
  /** Looks at the agent's processes as a session starts. A `refusal` is a break, and no prompt is sent. */
  checkProcesses?: ((processes: ProcessInfo[]) => { selfCheck: SelfCheck; refusal: string | undefined }) | undefined;
  /** The run's redactor, which the host teaches all that it learns. By default, one of its own. */
  redactor?: Redactor | undefined;
  clock?: Clock | undefined;
}

type Filled = keyof typeof DEFAULTS | "redactor";

type FilledOptions = Omit<HostOptions, Filled> & { [Key in Filled]-?: NonNullable<HostOptions[Key]> };

/** Options with their defaults filled in, their folders absolute, and a way to reach the agent. */
export type Settings = FilledOptions & {
  open(): Promise<Channel>;
  /** Sees each line of both directions, unredacted. */
  watch?: LineWatcher;
  /** Starts a terminal's command in a way of the caller's own. */
  startCommand?(terminals: Terminals, ...given: Parameters<Terminals["create"]>): Promise<string>;
};

export function settingsOf(options: HostOptions): Settings {
  if (!options.argv[0]) throw new InputError("the agent's command is empty. Name the program to start.");
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const settings: FilledOptions = { ...DEFAULTS, ...given, argv: options.argv, redactor: redactorOf(options) };
  // v2 has neither files nor terminals, so they are not offered and must not be served.
  if (settings.protocol === 2) Object.assign(settings, { files: "none", terminals: false });
  const cwd = folder(settings.cwd);
  const { argv, env, redactor } = settings;
  const cookies = new Map<string, string>();
  const open = (): Promise<Channel> => openChannel(argv, { cwd, env, redactor, cookies });
  return { ...settings, open, cwd, additionalDirectories: settings.additionalDirectories.map(folder) };
}

/** A redactor that knows every secret which the options hold, before the agent can say one. */
function redactorOf({ redactor = redactorFor(process.env), env = process.env, ...options }: HostOptions): Redactor {
  redactor.know(secretsIn(env));
  redactor.json({ args: options.argv, mcpServers: options.mcpServers, _meta: options.sessionMeta });
  return redactor;
}

const DEFAULTS = {
  cwd: ".",
  env: process.env,
  onEvent: () => {},
  onLog: () => {},
  ask: () => "deny",
  dialect: {},
  reopen: "resume",
  additionalDirectories: [],
  mcpServers: [],
  sessionMeta: {},
  files: "ask",
  terminals: false,
  heal: 3,
  backoffMs: 1000,
  continuePrompt: "You were interrupted. Continue from where you stopped, and do not repeat work that is already done.",
  // Real agents retry in silence for up to five minutes.
  stallMs: 600_000,
  lingerMs: 300,
  clock: systemClock,
} satisfies Partial<HostOptions>;

/** The absolute path of a folder that must exist. */
export function folder(path: string): string {
  if (isFolder(path)) return resolve(path);
  throw new InputError("there is no such folder. Check the path.", { file: path });
}
