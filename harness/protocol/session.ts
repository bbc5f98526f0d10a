import { asObject, asString, type Json, type JsonObject } from "../wire/json.ts";
import type { Side } from "../wire/message.ts";
import { OpenTurns, type TurnLink } from "./open-turns.ts";
import { configIdOf, toolCallOf } from "./versions.ts";

/** A request that was sent, and may still wait for its response. */
export interface Request {
  from: Side;
  id: Json;
  method: string;
  params: JsonObject;
  line: number;
  /** Set by `$/cancel_request`. */
  withdrawn: boolean;
  /** An older request that still waits under the same id, which is a fault. The newer is taken to be answered first. */
  hides?: Request | undefined;
  /** For a prompt: the turn that it starts. */
  turn?: Turn | undefined;
}

/** A prompt and the work that it starts. It ends with the prompt's response in v1, and with an idle state in v2. */
export interface Turn {
  /** Counted from 0 over the whole conversation. */
  index: number;
  request: Request;
  /** The host cancelled it, withdrew its prompt or closed its session. */
  cancelled: boolean;
  /** The line of the first cancel or close of its session. */
  cancelLine?: number | undefined;
  /** v2: its idempotency key may be one that the agent knows, and then it starts no work. */
  mayBeRetry?: boolean;
  /** v2: the prompt has its receipt. */
  accepted: boolean;
  /** v2: the agent has reported work. */
  running: boolean;
  /** Kept by `OpenTurns`, while the turn is open. */
  link?: TurnLink<Turn> | undefined;
}

/** What is known of a tool call after all its updates so far. */
export interface ToolCall {
  id: string;
  status: string;
  title: string | undefined;
  kind: string | undefined;
  /** The turn in which it first appeared. */
  turn: Turn | undefined;
  /** An update has reported it; a permission request alone does not. */
  announced: boolean;
}

/** A session's lists are replaced and never changed, so all can start with this one. */
const NONE: JsonObject[] = [];

/** The state of one session. It exists from the first frame that names it, rightly or not. */
export class Session {
  readonly id: string;
  /** The agent has answered the request that creates or reopens it. */
  established = false;
  /** A load or a resume is under way, so updates are history. */
  replaying = false;
  /** The last request to load or resume it. */
  reopened: Request | undefined;
  /** For a subagent's session: the one that announced it. */
  parent: Session | undefined;
  closed = false;
  cwd: string | undefined;
  /** The ids of v1 `modes`, if the agent offered those. */
  modeIds: string[] | undefined;
  /** The v1 modes, as the agent listed them. */
  modes: JsonObject[] = NONE;
  currentModeId: string | undefined;
  configOptions: JsonObject[] = NONE;
  readonly turns: OpenTurns<Turn> = new OpenTurns();
  lastEnded: Turn | undefined;
  /** v2: the last state that the agent reported. */
  state: string | undefined;
  /** v2: the work that goes on outside any turn, if the agent reports that. */
  background: JsonObject[] | undefined;
  /** The kind and the name of the text that it streamed last. */
  lastStream: { kind: string; name: string } | undefined;
  #toolCalls: Map<string, ToolCall> | undefined;
  /** Open turns that have their receipt. */
  #accepted: Turn[] | undefined;
  /** Turns that began after the last cancel. */
  #uncancelled: Turn[] | undefined;
  #idempotencyKeys: Set<string> | undefined;

  constructor(id: string) {
    this.id = id;
  }

  get toolCalls(): Map<string, ToolCall> {
    this.#toolCalls ??= new Map();
    return this.#toolCalls;
  }

  /** The first config option in the `mode` category. */
  get modeOption(): JsonObject | undefined {
    return this.configOptions.find((option) => option.category === "mode");
  }

  configOption(id: Json | undefined): JsonObject | undefined {
    return this.configOptions.find((option) => configIdOf(option) === id);
  }

  /** Takes in the modes and options that a result or an update lists. */
  takeSettings(body: JsonObject): void {
    const modes = asObject(body.modes);
    if (Array.isArray(modes.availableModes)) {
      this.modes = modes.availableModes.map(asObject);
      this.modeIds = this.modes.flatMap(({ id }) => asString(id) ?? []);
      this.currentModeId = asString(modes.currentModeId);
    }
    if (Array.isArray(body.configOptions)) {
      this.configOptions = body.configOptions.map(asObject);
      this.currentModeId = asString(this.modeOption?.currentValue) ?? this.currentModeId;
    }
  }

  takeUpdate(kind: string | undefined, update: JsonObject): void {
    if (kind === "tool_call" || kind === "tool_call_update") this.#takeToolCall(update, true);
    else if (kind === "config_option_update") this.takeSettings(update);
    else if (kind === "current_mode_update") this.currentModeId = asString(update.currentModeId) ?? this.currentModeId;
    else if (kind === "state_update") {
      this.state = asString(update.state);
      if (Array.isArray(update.background)) this.background = update.background.map(asObject);
      if (this.state !== "idle" && this.turns.first) this.turns.first.running = true;
    }
  }

  /** The turns that an idle state ends: the oldest, and each prompt that joined its work. */
  turnsEndedBy({ stopReason }: JsonObject): Turn[] {
    const { first } = this.turns;
    if (!first || this.replaying) return [];
    // Before any work, a bare or repeated idle only reports the session's state, and merely crossed the prompt.
    if (!first.running && (stopReason == null || (this.state === "idle" && !first.accepted))) return [];
    // A cancel does not cover a prompt that was sent after it.
    const onlyCancelled = stopReason === "cancelled" && first.cancelled;
    const joined = this.#accepted?.filter((turn) => turn !== first && (turn.cancelled || !onlyCancelled)) ?? [];
    return [first, ...joined.filter((turn) => this.turns.has(turn)).sort((one, other) => one.index - other.index)];
  }

  startTurn(turn: Turn): void {
    this.turns.add(turn);
    if (this.#uncancelled) this.#uncancelled.push(turn);
    else this.#uncancelled = [turn];
    const key = turn.request.params.idempotencyKey;
    if (typeof key !== "string") return;
    this.#idempotencyKeys ??= new Set();
    turn.mayBeRetry = this.reopened !== undefined || this.#idempotencyKeys.has(key);
    this.#idempotencyKeys.add(key);
  }

  acceptTurn(turn: Turn): void {
    turn.accepted = true;
    if (this.#accepted) this.#accepted.push(turn);
    else this.#accepted = [turn];
  }

  cancelTurns(line: number): void {
    for (const turn of this.#uncancelled ?? []) {
      if (!this.turns.has(turn)) continue;
      turn.cancelled = true;
      turn.cancelLine = line;
    }
    this.#uncancelled = undefined;
  }

  endTurns(ends: readonly Turn[]): void {
    for (const turn of ends) this.turns.delete(turn);
    this.lastEnded = ends.at(-1);
    if (this.turns.length === 0) this.#accepted = this.#uncancelled = undefined;
    else if (this.lastEnded?.accepted) this.#accepted = this.#accepted?.filter((turn) => this.turns.has(turn));
  }

  takePermissionRequest(params: JsonObject): void {
    this.#takeToolCall(toolCallOf(params), false);
  }

  #takeToolCall(fields: JsonObject, announces: boolean): void {
    const id = asString(fields.toolCallId);
    if (id === undefined) return;
    const known = this.toolCalls.get(id);
    this.toolCalls.set(id, {
      id,
      status: asString(fields.status) ?? known?.status ?? "pending",
      title: asString(fields.title) ?? known?.title,
      kind: asString(fields.kind) ?? known?.kind,
      turn: known ? known.turn : this.turns.first,
      announced: announces || known?.announced === true,
    });
  }
}
