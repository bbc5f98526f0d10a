import { racingKindOf } from "../recording/racing.ts";
import { stringifyExact } from "../wire/exact-json.ts";
import { asObject, isObject, type Json } from "../wire/json.ts";
import type { Message } from "../wire/message.ts";
import { chunkText, type DraftStep, isLandmark, updateOf, withText } from "./draft.ts";

/** One way to vary a conversation at one of the agent's messages. */
interface ChangeKind {
  fits(slot: DraftStep, at: number, slots: DraftStep[]): boolean;
  /** Changes `slots` in place, never a step itself, and says what it did. `amount` is any whole number. */
  apply(slot: DraftStep, at: number, slots: DraftStep[], amount: number): string;
  /** The host may rightly print something else between the pieces of a text. */
  breaksUpText?: true;
}

const EXTENSION = "_acp-replay/notice";
const NOT_ASCII = /[^\0-\x7f]/;

const DEFINED = {
  cut: {
    breaksUpText: true,
    fits: (slot) => [...(chunkText(slot) ?? "")].length > 1,
    apply(slot, at, slots, amount) {
      const characters = [...(chunkText(slot) as string)];
      const cut = 1 + (amount % (characters.length - 1));
      const [first, second] = [characters.slice(0, cut).join(""), characters.slice(cut).join("")];
      slots.splice(at, 1, withText(slot, first), { ...withText(slot, second), joined: false });
      return `the chunk is cut in two after character ${cut}`;
    },
  },
  merge: {
    fits: (slot, at, slots) => mergedText(slot, slots[at + 1]) !== undefined,
    apply(slot, at, slots) {
      slots.splice(at, 2, withText(slot, mergedText(slot, slots[at + 1]) as string));
      return "the chunk and the next are one";
    },
  },
  character: {
    fits: (slot) => NOT_ASCII.test(chunkText(slot) ?? stringifyExact(updateOf(slot.step).content ?? "")),
    apply(slot, at, slots) {
      slots[at] = { ...slot, step: { ...slot.step, split: "characters" } };
      return "the write is split inside a character";
    },
  },
  bytes: {
    fits: ({ step }) => step.split === undefined,
    apply(slot, at, slots, amount) {
      const offset = 1 + (amount % Buffer.byteLength(stringifyExact(messageOf(slot))));
      slots[at] = { ...slot, step: { ...slot.step, split: [offset] } };
      return `the write is split after byte ${offset}`;
    },
  },
  together: {
    fits: (_slot, at, slots) => slots[at - 1]?.free === true,
    apply(slot, at, slots) {
      slots[at] = { ...slot, joined: true };
      return "the frame shares a write with the one before";
    },
  },
  ending: {
    fits: ({ frame }, at, slots) => Boolean(frame?.ends.length) && lastChunkBefore(slots, at) >= 0,
    apply(_slot, at, slots) {
      for (let index = lastChunkBefore(slots, at) + 1; index <= at; index++)
        slots[index] = { ...(slots[index] as DraftStep), joined: true };
      return "the end of the turn shares a write with the last chunk";
    },
  },
  race: {
    breaksUpText: true,
    fits: (_slot, at, slots) => placesFor(slots, at).length > 0,
    apply(_slot, at, slots, amount) {
      const places = placesFor(slots, at);
      const to = places[amount % places.length] as number;
      const { line } = slots[to] as DraftStep;
      slots.splice(to, 0, ...slots.splice(at, 1));
      return `the racing frame comes ${to < at ? "before" : "after"} line ${line}`;
    },
  },
  id: {
    fits: ({ frame }) => frame?.kind === "request",
    apply({ frame, line }, _at, slots, amount) {
      const id = [0, `request-${line}`, String(line), -line, 2 ** 40 + line][amount % 5] as Json;
      for (const [index, slot] of slots.entries()) {
        if (slot.frame?.request === frame?.request)
          slots[index] = rewritten(slot, (message) => Object.assign(message, { id }));
      }
      return `the request has the id ${JSON.stringify(id)}`;
    },
  },
  meta: {
    fits: (slot) => isObject(messageOf(slot).params ?? messageOf(slot).result),
    apply(slot, at, slots) {
      slots[at] = rewritten(slot, ({ params, result }) => {
        const body = asObject(params ?? result);
        for (const part of [body, body.update].filter(isObject)) {
          part._meta = { ...asObject(part._meta), "acp-replay/unknown": { list: [1, null] } };
        }
      });
      return "the frame has an unknown key in _meta";
    },
  },
  extension: {
    breaksUpText: true,
    fits: ({ frame }) => frame?.method !== "initialize",
    apply({ line }, at, slots) {
      slots.splice(at, 0, { step: { agent: { method: EXTENSION, params: {} } }, line, free: true });
      return `the notification ${EXTENSION} comes first`;
    },
  },
  delay: {
    fits: ({ joined }) => !joined,
    apply({ line }, at, slots, amount) {
      const wait = 50 + (amount % 150);
      slots.splice(at, 0, { step: { wait }, line, free: false });
      return `the frame is ${wait} ms late`;
    },
  },
} satisfies Record<string, ChangeKind>;

export type KindName = keyof typeof DEFINED;

export const KINDS: Record<KindName, ChangeKind> = DEFINED;

function messageOf(slot: DraftStep): Message {
  const step = asObject(slot.step);
  return asObject(step.agent ?? step.host);
}

function rewritten(slot: DraftStep, change: (message: Message) => void): DraftStep {
  const copy = { ...slot, step: structuredClone(slot.step) };
  change(messageOf(copy));
  return copy;
}

/** The text of two chunks that differ in nothing else. */
function mergedText(one: DraftStep, other: DraftStep | undefined): string | undefined {
  const [first, second] = [chunkText(one), other && chunkText(other)];
  if (!other || first === undefined || second === undefined || (first + second).includes("{{")) return undefined;
  const shape = (slot: DraftStep): string => stringifyExact(messageOf(withText(slot, "")));
  return shape(one) === shape(other) ? first + second : undefined;
}

/** The last chunk of the notifications that run up to `at`, or -1. */
function lastChunkBefore(slots: DraftStep[], at: number): number {
  for (let index = at - 1; slots[index]?.free; index--) {
    if (slots[index]?.frame?.updateKind === "agent_message_chunk") return index;
  }
  return -1;
}

/** How far a racing frame moves at most. */
const REACH = 8;

/** Where a racing frame may go: among the notifications around it, and a title or a command list just past the turn. */
function placesFor(slots: DraftStep[], at: number): number[] {
  const kindAt = (index: number): string | undefined => {
    const frame = slots[index]?.frame;
    return frame && racingKindOf(frame);
  };
  const kind = kindAt(at);
  // Modes and options can each name the current mode, so the last of them must stay the last.
  const rivals = kind === "mode" || kind === "config" ? ["mode", "config"] : [kind];
  const places: number[] = [];
  for (const way of kind ? [-1, 1] : []) {
    for (let index = at + way; Math.abs(index - at) <= REACH && slots[index]?.free; index += way) {
      const passed = slots[index] as DraftStep;
      if (way > 0 && passed.frame?.ends.length && (kind === "title" || kind === "commands")) places.push(index);
      if (isLandmark(passed) || rivals.includes(kindAt(index))) break;
      places.push(index);
    }
  }
  return places;
}
