import type { Frame } from "../protocol/connection.ts";
import type { Question } from "../protocol/events.ts";
import type { Session } from "../protocol/session.ts";
import { toolCallOf } from "../protocol/versions.ts";
import { asArray, asObject, asString, type JsonObject } from "../wire/json.ts";
import type { Deed } from "./events.ts";

/** The statuses after which a tool call does nothing more. */
export const FINISHED: readonly string[] = ["completed", "failed", "cancelled"];
const TOOL_UPDATES = ["tool_call", "tool_call_update", "tool_call_content_chunk"];
/** Allowing a call of another kind, such as a read, allows no write. */
const WRITING_KINDS = [undefined, "edit", "move", "other"];
const PATH_FIELD = /(?:path|file|file_?name)$/i;

/** A tool call, or a write or a command that the host served. */
interface Call extends Deed {
  /** `gated` is a call that asked before it showed any sign of running, and has not been allowed. */
  state: "announced" | "gated" | "ran";
  /** The real paths that the user has let it write, until it finishes. */
  mayWrite: string[];
}

/** What a prompt has done, so that healing never has it done twice. In doubt, a call has run. */
export class Work {
  #calls: Call[] = [];
  /** Each process has sessions of its own, so a replacement may number its calls from the start again. */
  #bySession = new WeakMap<Session, Map<string, Call>>();

  get done(): boolean {
    return this.#calls.some(({ state }) => state !== "gated");
  }

  get deeds(): Deed[] {
    return this.#calls.flatMap(({ title, kind, status, paths, state }) =>
      state === "gated" ? [] : { title, kind, status, paths },
    );
  }

  /** Give it every frame, a subagent's too. */
  take({ kind, method, body, update, updateKind = "", session, ends }: Frame): void {
    if (!session || session.replaying) return;
    if (update && TOOL_UPDATES.includes(updateKind)) {
      const call = this.#update(session, update, updateKind === "tool_call");
      if (call && hasOutput(update, updateKind) && call.state !== "gated") call.state = "ran";
    } else if (kind === "request" && method === "session/request_permission") {
      const call = this.#update(session, toolCallOf(body), false);
      if (call?.state === "announced") call.state = "gated";
    }
    if (ends.length > 0) this.#endTurn(session);
  }

  callOf(session: Session | undefined, id: string | undefined): Call | undefined {
    return session && id !== undefined ? this.#bySession.get(session)?.get(id) : undefined;
  }

  /** A question with the files that its tool call names, so that the user sees what a yes opens. */
  withPaths<Asked extends Question>(question: Asked, session: Session | undefined): Asked {
    const paths = question.kind === "permission" ? this.callOf(session, question.toolCallId)?.paths : undefined;
    return paths?.length ? { ...question, paths } : question;
  }

  /** The user has allowed what a question asked for: `call`, if it named one, which may then write `files`. */
  allow(call: Call | undefined, title: string, files: string[]): void {
    if (!call) {
      this.note({ title, status: "pending", paths: [] });
      return;
    }
    call.state = "ran";
    if (WRITING_KINDS.includes(call.kind) && !FINISHED.includes(call.status)) call.mayWrite.push(...files);
  }

  /** Whether a call that the user allowed, and that is still under way, named this real path. */
  mayWrite(file: string): boolean {
    return this.#calls.some(({ mayWrite }) => mayWrite.includes(file));
  }

  /** Adds what the host itself has done. Its status can be changed on what this returns. */
  note(deed: Deed): Deed {
    const call: Call = { ...deed, state: "ran", mayWrite: [] };
    this.#calls.push(call);
    return call;
  }

  /** An agent's process has gone, and what it was allowed goes with it. */
  revoke(): void {
    for (const call of this.#calls) call.mayWrite = [];
  }

  reset(): void {
    this.#calls = [];
    this.#bySession = new WeakMap();
  }

  #update(session: Session, fields: JsonObject, announces: boolean): Call | undefined {
    const id = asString(fields.toolCallId);
    if (id === undefined) return undefined;
    const calls = this.#bySession.get(session) ?? new Map<string, Call>();
    this.#bySession.set(session, calls);
    let call = calls.get(id);
    if (!call || (announces && FINISHED.includes(call.status))) {
      call = { title: id, status: "pending", paths: [], state: "announced", mayWrite: [] };
      calls.set(id, call);
      this.#calls.push(call);
    }
    call.title = asString(fields.title) ?? call.title;
    call.kind = asString(fields.kind) ?? call.kind;
    call.status = asString(fields.status) ?? call.status;
    call.paths = [...new Set([...call.paths, ...pathsIn(fields)])];
    // A call that was refused ends as failed or cancelled. Any other news of it says that it has run.
    const isRefused = call.state === "gated" && (call.status === "failed" || call.status === "cancelled");
    if (call.status !== "pending" && !isRefused) call.state = "ran";
    if (FINISHED.includes(call.status)) call.mayWrite = [];
    return call;
  }

  #endTurn(session: Session): void {
    this.revoke();
    // If the next attempt uses the id of a call that was refused, that is a new call.
    const calls = this.#bySession.get(session);
    for (const [id, { state }] of calls ?? []) if (state === "gated") calls?.delete(id);
  }
}

/** Some agents leave a call `pending` while it runs. Content that comes with a call's input only describes it. */
function hasOutput({ rawInput, rawOutput, content, _meta }: JsonObject, updateKind: string): boolean {
  const items = [content ?? []].flat().map(asObject);
  if (rawOutput != null || Object.keys(asObject(_meta)).some((key) => key.startsWith("terminal_output"))) return true;
  return updateKind !== "tool_call" && rawInput === undefined && items.some(({ type }) => type !== "diff");
}

/** The files that a tool call names: in its locations, its diffs, and the fields of its input. */
function pathsIn({ locations, content, rawInput }: JsonObject): string[] {
  const diffs = [content ?? []].flat().filter((item) => asObject(item).type === "diff");
  const places = [...asArray(locations), ...diffs, ...diffs.flatMap((diff) => asArray(asObject(diff).changes))];
  const fields = Object.entries(asObject(rawInput)).filter(([name]) => PATH_FIELD.test(name));
  return [...places.map((place) => asObject(place).path), ...fields.map(([, value]) => value)].flatMap(
    (path) => asString(path) || [],
  );
}
