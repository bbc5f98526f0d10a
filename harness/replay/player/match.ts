import { textOf } from "../../protocol/versions.ts";
import type { MatchLevel } from "../../recording/format.ts";
import { fillText } from "../../recording/placeholders.ts";
import { isExactNumber, roundExact } from "../../wire/exact-json.ts";
import { asArray, asObject, asString, isObject, type Json, type JsonObject, valueAt } from "../../wire/json.ts";
import type { Message } from "../../wire/message.ts";
import type { Bindings } from "./bindings.ts";
import type { PlannedStep } from "./planned-step.ts";
import type { PlayState } from "./play-state.ts";

export const ANSWER_RULES = ["recorded", "kind", "any"] as const;

/** Which answers to a permission request will do: the recorded one, any that allows or denies as it did, or any. */
export type AnswerRule = (typeof ANSWER_RULES)[number];

export interface FieldMismatch {
  /** The keys and indexes that lead to it from the message. */
  path: (string | number)[];
  expected: Json | undefined;
  received: Json | undefined;
}

/** The fields of params and results that carry a decision. One that the script leaves out is not compared. */
const DECISIONS: string[][] = [
  ...["sessionId", "prompt", "modeId", "modelId", "configId", "value", "methodId", "replayFrom", "requestId"],
  ...["outcome", "action", "content", "toolCallId", "terminalId", "path", "command", "args", "stopReason"],
  "update.stopReason",
].map((path) => path.split("."));

const MAX_DIFFERENCES = 8;

export interface MatchRules {
  match: MatchLevel;
  answers: AnswerRule;
}

/** How a live message differs from the step of the same method or request. It binds placeholders as it goes. */
export function differences(
  step: PlannedStep,
  live: Message,
  state: PlayState,
  bindings: Bindings,
  { match, answers }: MatchRules,
): FieldMismatch[] {
  const level = step.written?.match ?? match;
  const expected = state.wireForm(step, step.message ?? {});
  if (isAcceptedAnswer(step, live, answers)) expected.result = live.result;
  const found: FieldMismatch[] = [];

  function compare(want: Json | undefined, got: Json | undefined, path: FieldMismatch["path"]): void {
    if (Array.isArray(want) && Array.isArray(got)) {
      const length = Math.max(want.length, got.length);
      for (let index = 0; index < length; index++) compare(want[index], got[index], [...path, index]);
    } else if (isObject(want) && isObject(got)) {
      const named = namedAsLive(want, bindings);
      for (const key of new Set([...Object.keys(named), ...Object.keys(got)])) {
        const [one, other] = [valueAt(named, [key]), valueAt(got, [key])];
        const decides = key !== "_meta" && key !== "annotations" && (one ?? other ?? null) !== null;
        if (level === "exact" || decides) compare(one, other, [...path, key]);
      }
    } else if (!sameScalar(want, got, bindings) && found.length < MAX_DIFFERENCES) {
      found.push({ path, expected: want, received: got });
    }
  }

  if (level === "intent") {
    const part = step.kind === "response" ? "result" : "params";
    if ((expected.error === undefined) !== (live.error === undefined)) {
      return [{ path: ["error"], expected: expected.error, received: live.error }];
    }
    for (const keys of DECISIONS) {
      const want = valueAt(expected[part], keys);
      if (want == null) continue;
      const path = [part, ...keys];
      const anyPrompt = path[1] === "prompt" && textOf(want) === "{{any}}";
      if (!anyPrompt) compare(want, valueAt(live, path), path);
    }
    // A host may offer a newer version than the recorded one, but it cannot follow a script in a newer one.
    const [want, got] = [expected, live].map((message) => roundExact(valueAt(message, [part, "protocolVersion"])));
    if (typeof want === "number" && !(part === "params" ? Number(got) >= want : got === want)) {
      found.push({ path: [part, "protocolVersion"], expected: want, received: got });
    }
  }
  // Below `exact` this only binds.
  if (level !== "exact" && !step.text.includes("{{")) return found;
  const counted = level === "exact" ? MAX_DIFFERENCES : found.length;
  compare({ ...expected, id: null }, { ...live, id: null }, []);
  return found.slice(0, counted);
}

/** Whether `live` answers a permission request in a way that the rule takes for the recorded answer. */
function isAcceptedAnswer({ message = {}, call, kind }: PlannedStep, live: Message, answers: AnswerRule): boolean {
  if (kind !== "response" || !call || answers === "recorded") return false;
  const [recorded, given] = [message, live].map((reply) => permissionOf(reply, call.options));
  return given !== undefined && (answers === "any" || given === recorded);
}

/** Whether a reply picks one of `options` that allows, or one that denies. */
export function permissionOf(reply: Message, options: Json | undefined): "allow" | "deny" | undefined {
  const { outcome, optionId } = asObject(valueAt(reply, ["result", "outcome"]));
  const picked = asArray(options).find((option) => outcome === "selected" && asObject(option).optionId === optionId);
  const kind = asString(asObject(picked).kind);
  return kind === undefined ? undefined : kind.startsWith("allow") ? "allow" : "deny";
}

/** An object of the script, with the placeholders in its keys filled. */
function namedAsLive(object: JsonObject, bindings: Bindings): JsonObject {
  if (!Object.keys(object).some((key) => key.includes("{{"))) return object;
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [fillText(key, bindings.valueToSend), value]));
}

function sameScalar(want: Json | undefined, got: Json | undefined, bindings: Bindings): boolean {
  if (want === got && (typeof want !== "string" || !want.includes("{{"))) return true;
  if (typeof want === "string" && !isExactNumber(want)) return bindings.fits(want, roundExact(got));
  // 1.0 is 1, but two long integers that round alike are not the same.
  return Math.abs(Number(roundExact(want))) <= Number.MAX_SAFE_INTEGER && roundExact(want) === roundExact(got);
}
