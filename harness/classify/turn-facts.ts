import type { Frame } from "../protocol/connection.ts";
import { speakerOf, textOf } from "../protocol/versions.ts";
import { asArray, asObject, asString, isObject, type Json, type JsonObject, valueAt } from "../wire/json.ts";
import type { AcpDialect } from "./dialect.ts";
import type { ModelUsage } from "./result.ts";
import { TextTail } from "./text-tail.ts";
import { addUsage, usageIn } from "./usage.ts";

const WORK = /^(?:tool_call|plan|terminal|compaction|subagent)/;
const WORK_REQUEST = /^(?:fs|terminal|elicitation)\/|^session\/request_permission$/;

/**
 * What a turn has shown so far, in flat memory. Quota, usage and marker frames race with the text, so nothing here
 * depends on where they fall.
 */
export class TurnFacts {
  /** The agent's last message. A new tool call or another message starts it afresh. */
  text: TextTail = new TextTail();
  textLine = 0;
  /** The message before that one, if text alone followed it. */
  earlierText: TextTail | undefined;
  /** Something was said or done before these messages. */
  worked = false;
  marker: { line: number; rule: string; told: string | JsonObject | undefined } | undefined;
  /** The quota meters that are used up, by pool and meter. */
  exceeded: Map<string, { line: number; resetsAt: Json | undefined }> | undefined;
  /** The last value under the dialect's `rateLimitMeta`. */
  limit: Json | undefined;
  usage: ModelUsage[] = [];
  readonly dialect: AcpDialect;
  #toolCalls: Set<Json | undefined> | undefined;
  #messageId: string | undefined;

  constructor(dialect: AcpDialect) {
    this.dialect = dialect;
  }

  /** Takes in a frame from the agent that falls in this turn. */
  take(frame: Frame): void {
    const { update, updateKind = "", line } = frame;
    if (!update) this.worked ||= WORK_REQUEST.test(frame.method ?? "");
    else if (speakerOf(updateKind) === "agent") this.#takeText(update, updateKind.endsWith("_chunk"), line);
    else if (WORK.test(updateKind)) this.#takeWork(update);
    this.#takeMeta(frame);
  }

  #takeMeta({ update, updateKind, body, line, ends }: Frame): void {
    const meta = update?._meta ?? body._meta;
    if (!isObject(meta)) return;
    const { failureMarkers = [], rateLimitMeta, usageMeta } = this.dialect;
    for (const { meta: path, equals, messageMeta } of failureMarkers) {
      if (equals === undefined && ends.length === 0) continue;
      const values = path.startsWith("*.") ? inAnyNamespace(meta, path.slice(2)) : [metaAt(meta, path)];
      const failure = equals === undefined ? values.find(tellsFailure) : undefined;
      if (equals === undefined ? !failure : !values.includes(equals)) continue;
      const told = asString(metaAt(meta, messageMeta)) ?? failure;
      if (!this.marker || told) this.marker = { line, rule: `${path} is ${equals ?? "set"}`, told };
    }
    this.limit = metaAt(meta, rateLimitMeta) ?? this.limit;
    const usage = usageIn(metaAt(meta, usageMeta));
    // A chunk reports one model request, and any other frame the turn so far.
    if (usage.length > 0) this.usage = updateKind?.endsWith("_chunk") ? addUsage(this.usage, usage) : usage;
  }

  /** A meter that a later update leaves out stays exceeded: a side request can empty the list before the error. */
  takeQuota({ body, line }: Frame): void {
    this.exceeded ??= new Map();
    for (const pool of asArray(body.pools).map(asObject)) {
      for (const { meterId, status, resetsAt } of asArray(pool.meters).map(asObject)) {
        const key = JSON.stringify([pool.poolId, meterId]);
        if (status === "exceeded") this.exceeded.set(key, { line, resetsAt });
        else this.exceeded.delete(key);
      }
    }
  }

  #takeText({ content, messageId }: JsonObject, appends: boolean, line: number): void {
    const text = textOf(content);
    if (text === "") {
      this.worked ||= [content].flat().some((block) => isObject(block) && block.type !== "text");
      if (appends || content === undefined || messageId !== this.#messageId) return;
    }
    const id = asString(messageId);
    if (id !== this.#messageId && !this.text.isBlank) {
      this.worked ||= this.earlierText !== undefined;
      this.earlierText = this.text;
    }
    if (id !== this.#messageId || !appends) this.text = new TextTail();
    this.#messageId = id;
    this.text.append(text);
    this.textLine = line;
  }

  #takeWork({ toolCallId }: JsonObject): void {
    this.worked = true;
    this.#toolCalls ??= new Set();
    if (toolCallId === undefined || this.#toolCalls.has(toolCallId)) return;
    this.#toolCalls.add(toolCallId);
    this.text = new TextTail();
    this.earlierText = undefined;
  }
}

/** The value under a key of `_meta`. Keys may hold dots themselves, so the whole name is tried first. */
export function metaAt(meta: Json | undefined, name: string | undefined): Json | undefined {
  return name === undefined ? undefined : (valueAt(meta, [name]) ?? valueAt(meta, name.split(".")));
}

/** The values of `KEY`, `vendor/KEY`, `vendor.KEY` and `{vendor: {KEY}}`. */
function inAnyNamespace(meta: JsonObject, key: string): (Json | undefined)[] {
  return Object.entries(meta).map(([name, value]) =>
    name.split(/[./]/).at(-1) === key ? value : valueAt(value, [key]),
  );
}

function tellsFailure(value: Json | undefined): value is string | JsonObject {
  return Boolean(asString(isObject(value) ? value.message : value));
}
