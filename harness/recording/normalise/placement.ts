import { isDeepStrictEqual } from "node:util";
import type { Frame } from "../../protocol/connection.ts";
import type { Request } from "../../protocol/session.ts";
import { configIdOf, createsSession, reopensSession } from "../../protocol/versions.ts";
import { asArray, asObject, type Json, type JsonObject } from "../../wire/json.ts";
import type { RacingKind } from "../racing.ts";
import { LateToolUpdates } from "./late-tool-updates.ts";
import { Slot } from "./slot.ts";

/** The slots that stand next to a frame. */
export interface Anchors {
  before?: Slot;
  after?: Slot;
}

/** A request that sets something, whose effect the agent may report before or after its response. */
interface Setter {
  request: Request;
  slot: Slot;
}

class SessionSlots {
  /** Right after the result that opens the session. */
  opening = new Slot();
  /** Before the response to a load or resume. */
  history = new Slot();
  /** Before the end of the open, the last or the coming turn; before its cancel, which a host may send on cue. */
  turn = new Slot();
  firstTurn: Slot = this.turn;
  /** What the result that opened the session said, while no setter has changed it. */
  opened: JsonObject | undefined;
  /** The setters of mode and options that are open, after the last one that succeeded. */
  setters: Setter[] = [];
  titleSetter: Setter | undefined;
  commands: Json | undefined;
  /** The first title, and the turn that it came in while no other has followed. */
  title: { text: Json | undefined; turn: Slot | undefined } | undefined;
  tools = new LateToolUpdates();
  prompts = 0;
  hasUsage = false;
}

const SETS_OPTION = new Set(["session/set_mode", "session/set_config_option", "session/set_model"]);
const SETS_LOGIN = new Set(["authenticate", "logout", "auth/login", "auth/logout"]);

/** Gives each racing frame its one fixed place, at which no host that waits for it can deadlock. */
export class Placement {
  readonly #sessions = new Map<string | undefined, SessionSlots>();
  /** For frames that name no session: the session that was opened or prompted last. */
  #latest = this.#slotsOf(undefined);
  #login = new Slot();
  /** Slots that hold frames and have no place yet. */
  readonly unplaced: Set<Slot> = new Set();
  /** See the catalogue fields of these names. */
  repeatsOptionsByChance = false;
  sendsLateToolUpdates = false;

  /** The slot for a tool update that came after its place. */
  slotOfLateUpdate(frame: Frame): Slot | undefined {
    const slot = this.sendsLateToolUpdates ? this.#slotsOf(frame.session?.id).tools.slotFor(frame) : undefined;
    return slot?.closed ? undefined : slot;
  }

  /** The slot for a racing frame: a new one if it stays where it is, and none if it only repeats the last list. */
  slotFor(kind: RacingKind, frame: Frame): Slot | undefined {
    const slots = frame.session ? this.#slotsOf(frame.session.id) : this.#latest;
    if (kind === "commands" && isDeepStrictEqual(slots.commands, frame.update)) return undefined;
    const isSetting = kind === "mode" || kind === "config";
    const cause = isSetting ? settingSlot(slots, frame) : this.#causeOf(kind, frame, slots);
    const usual = frame.session?.replaying ? slots.history : slots.turn;
    // Between turns, a change of mode must not pass the response to a request that set another.
    const staysPut =
      isSetting && !frame.turn && !frame.session?.replaying && (!usual.placed || slots.setters.length > 0);
    const slot = [cause, staysPut ? undefined : usual].find((candidate) => candidate?.closed === false);
    if (slot && !slot.placed) this.unplaced.add(slot);
    return slot ?? new Slot();
  }

  /** Takes in a frame that keeps its place. */
  anchorsOf(frame: Frame): Anchors | undefined {
    const { request, session, method, ends } = frame;
    if (ends.length > 0 && session) return { before: this.#place(this.#slotsOf(session.id).turn) };
    if (frame.from === "host" && method === "session/cancel" && frame.turn) {
      return { before: this.#place(this.#slotsOf(session?.id).turn) };
    }
    const forTools = this.sendsLateToolUpdates && this.#slotsOf(session?.id).tools.anchorOf(frame);
    if (forTools) return { before: this.#place(forTools) };
    if (request?.from !== "host") return undefined;
    if (frame.kind === "response") return this.#takeResponse(frame, request, this.#slotsOf(session?.id));
    this.#takeRequest(request, frame, this.#slotsOf(session?.id));
    return undefined;
  }

  #causeOf(kind: RacingKind, { update, session }: Frame, slots: SessionSlots): Slot | undefined {
    if (kind === "auth") return this.#latest.prompts <= 1 ? this.#login : undefined;
    if (kind === "commands") {
      const isFirst = slots.commands === undefined;
      slots.commands = update;
      return isFirst ? slots.opening : undefined;
    }
    if (kind === "usage") {
      slots.hasUsage ||= update?.used !== 0;
      return slots.hasUsage || session?.replaying ? undefined : slots.opening;
    }
    if (kind !== "title") return undefined;
    slots.title ??= { text: update?.title, turn: slots.turn };
    if (slots.titleSetter?.request.params.title !== update?.title) slots.titleSetter = undefined;
    if (slots.title.text !== update?.title) slots.title.turn = undefined;
    // The title that is made for the first turn can come as late as the second.
    const isFirst = slots.title.turn === slots.turn && slots.prompts <= 2 && !session?.replaying;
    return slots.titleSetter?.slot ?? (isFirst ? slots.firstTurn : undefined);
  }

  #takeRequest(request: Request, { session }: Frame, slots: SessionSlots): void {
    const { method } = request;
    if (method === "session/prompt") {
      this.#latest = slots;
      slots.prompts++;
      slots.tools = new LateToolUpdates();
      if (slots.turn.placed && session?.turns.length === 1) slots.turn = new Slot();
    } else if (reopensSession(method)) {
      this.#sessions.set(session?.id, new SessionSlots());
    } else if (SETS_OPTION.has(method)) slots.setters.push({ request, slot: new Slot() });
    else if (method === "session/set_title") slots.titleSetter = { request, slot: new Slot() };
    else if (SETS_LOGIN.has(method)) this.#login = new Slot();
  }

  #takeResponse({ message, body, session }: Frame, request: Request, slots: SessionSlots): Anchors | undefined {
    const { method } = request;
    if (method === "initialize") return { after: this.#place(this.#login) };
    if (SETS_LOGIN.has(method)) return { before: this.#place(this.#login) };
    if (session && (createsSession(method) || reopensSession(method))) {
      this.#latest = slots;
      slots.opened = body;
      return { before: this.#place(slots.history), after: this.#place(slots.opening) };
    }
    if (slots.titleSetter?.request === request) return { before: this.#place(slots.titleSetter.slot) };
    const setter = slots.setters.find((candidate) => candidate.request === request);
    if (!setter) return undefined;
    const failed = message.error !== undefined;
    slots.setters = slots.setters.filter((other) => (other === setter ? !failed : failed || !other.slot.placed));
    if (!failed) slots.opened = undefined;
    if (this.repeatsOptionsByChance) setter.slot.listedOptions = body.configOptions;
    return { before: this.#place(setter.slot) };
  }

  #place(slot: Slot): Slot | undefined {
    if (slot.placed) return undefined;
    slot.placed = true;
    this.unplaced.delete(slot);
    return slot;
  }

  #slotsOf(session: string | undefined): SessionSlots {
    const slots = this.#sessions.get(session) ?? new SessionSlots();
    this.#sessions.set(session, slots);
    return slots;
  }
}

/** The slot of the request that caused a mode or config update, if one did. */
function settingSlot(slots: SessionSlots, { update = {}, session }: Frame): Slot | undefined {
  if (session && !session.established && !session.replaying) return slots.opening;
  const echoed = slots.setters.findLast(({ request }) => reports(update, request.params));
  if (echoed) return echoed.slot;
  if (slots.opened && repeats(update, slots.opened)) return slots.opening;
  // This is news, so nothing that comes after it may be moved before it.
  slots.opened = undefined;
  slots.setters = slots.setters.filter(({ slot }) => !slot.placed);
  return slots.setters[0]?.slot;
}

function reports(update: JsonObject, { modeId, modelId, value, configId }: JsonObject): boolean {
  const wanted = modeId ?? modelId ?? value;
  const options = asArray(update.configOptions).map(asObject);
  const isIt = (option: JsonObject): boolean => configId === undefined || configIdOf(option) === configId;
  return update.currentModeId === wanted || options.some((option) => isIt(option) && option.currentValue === wanted);
}

function repeats({ currentModeId, configOptions }: JsonObject, result: JsonObject): boolean {
  if (configOptions) return isDeepStrictEqual(configOptions, result.configOptions);
  return currentModeId === asObject(result.modes).currentModeId;
}
