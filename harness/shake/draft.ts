import { Connection, type Frame } from "../protocol/connection.ts";
import { speakerOf } from "../protocol/versions.ts";
import { readHeader } from "../recording/conversation.ts";
import { FORMAT_VERSION, type Header, type Modifiers, type Recording, type Step } from "../recording/format.ts";
import { splitText } from "../recording/placeholders.ts";
import { parseObject, type Source } from "../recording/source.ts";
import { entryOfStep, toStep } from "../recording/steps.ts";
import { stepLines } from "../replay/script/script.ts";
import { parseExact } from "../wire/exact-json.ts";
import { asObject, asString } from "../wire/json.ts";

/** A step of a script that is being varied. */
export interface DraftStep {
  step: Step & Modifiers;
  /** Its line in the original, which a step that was added shares with its neighbour. */
  line: number;
  /** What its message meant in the original. */
  frame?: Frame | undefined;
  /** It is a message of the agent's, and may be varied. */
  free: boolean;
  /** It shares a write with the step before. */
  joined?: boolean;
}

/** A script, ready to be varied. */
export interface Draft {
  header: Header;
  slots: DraftStep[];
}

export function draftOf(source: Source): Draft {
  const connection = new Connection();
  const slots: DraftStep[] = [];
  for (const place of stepLines(source)) {
    const step: DraftStep["step"] = toStep(parseObject(place.text, place, parseExact), place);
    splitText(place.text, place);
    const frame = connection.take(entryOfStep(step, place.line));
    // A step beside raw bytes may be part of their line, and an optional one may never be played.
    const isFixed = step.optional || step.repeat || "raw" in (slots.at(-1)?.step ?? {});
    slots.push({ step, line: place.line, frame, free: frame?.from === "agent" && !isFixed });
  }
  return { header: { ...(readHeader(source) ?? { acpReplay: FORMAT_VERSION }), source: "script" }, slots };
}

/** The text of a chunk that the agent says or thinks. It holds no placeholder, so it can be cut anywhere. */
export function chunkText({ step, frame, free }: DraftStep): string | undefined {
  const isChunk = frame?.updateKind?.endsWith("_chunk") && (speakerOf(frame.updateKind) ?? "user") !== "user";
  const text = free && isChunk ? asString(asObject(updateOf(step).content).text) : undefined;
  return text?.includes("{{") ? undefined : text;
}

/** A chunk's slot with another text. */
export function withText(slot: DraftStep, text: string): DraftStep {
  const step = structuredClone(slot.step);
  asObject(updateOf(step).content).text = text;
  return { ...slot, step };
}

export function updateOf(step: Step): ReturnType<typeof asObject> {
  return asObject(asObject(asObject(asObject(step).agent).params).update);
}

/** Whether it is a request, a response or the end of a turn. */
export function isLandmark({ frame }: DraftStep): boolean {
  return frame !== undefined && (frame.kind !== "notification" || frame.ends.length > 0);
}

/** Up to this many frames, each gets a write of its own. Past it, only requests, responses and turn ends do. */
const FULLY_PACED = 60;

/**
 * The draft as a script, with a pause between the agent's frames so that a host reads each by itself. That makes "in one
 * write" a change which can be made and taken back. `pace` multiplies the pauses.
 */
export function paced({ header, slots }: Draft, pace: number): Recording {
  const isShort = slots.filter(({ free }) => free).length <= FULLY_PACED;
  const steps = slots.flatMap((slot, index): Step[] => {
    const before = slots[index - 1];
    if (!slot.free || slot.joined || !before?.free) return [slot.step];
    const ms = isLandmark(slot) || isLandmark(before) ? 30 : isShort ? 5 : 0;
    return ms > 0 ? [{ wait: ms * pace }, slot.step] : [slot.step];
  });
  return { header, steps };
}
