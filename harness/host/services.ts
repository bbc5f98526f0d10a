import { type ClientApp, client, RequestError } from "@agentclientprotocol/sdk";
import { join } from "shlex";
import type { Connection } from "../protocol/connection.ts";
import { type Question, questionOf } from "../protocol/events.ts";
import { asObject, asString, type JsonObject } from "../wire/json.ts";
import type { HostEvent } from "./events.ts";
import { confine, readTextFile, writeTextFile } from "./files.ts";
import type { Settings } from "./options.ts";
import { type Answer, answerTo, optionFor } from "./questions.ts";
import type { Terminals } from "./terminals.ts";
import type { Work } from "./work.ts";

/** What the agent's requests are served with. */
export interface ServiceContext {
  settings: Settings;
  connection: Connection;
  terminals: Terminals;
  work: Work;
  emit(event: HostEvent): void;
  /** Aborts when the turn is cancelled or the agent is being ended. */
  turnSignal(): AbortSignal;
  cancelTurn(): void;
}

/** The host's answers to an agent's requests. The SDK answers any other method with -32601. */
export function services(context: ServiceContext): ClientApp {
  const { settings, work } = context;
  const roots = [settings.cwd, ...settings.additionalDirectories];
  // Questions are read as they came, because their params differ between v1 and v2.
  const app = client()
    .onRequest("session/request_permission", asObject, ({ params, signal }) => permission(context, params, signal))
    .onRequest("elicitation/create", asObject, ({ params, signal }) => elicitation(context, params, signal));
  if (settings.files !== "none") app.onRequest("fs/read_text_file", ({ params }) => readTextFile(params, roots));
  if (settings.files === "write") {
    app.onRequest("fs/write_text_file", ({ params }) => {
      const result = writeTextFile(params, roots);
      work.noteEffect();
      return result;
    });
  }
  if (settings.terminals) serveTerminals(app, context, roots);
  return app;
}

async function permission(context: ServiceContext, params: JsonObject, withdrawn: AbortSignal): Promise<object> {
  const session = context.connection.sessions.get(asString(params.sessionId) ?? "");
  const question = questionOf("session/request_permission", params, session);
  if (question?.kind !== "permission" || question.options.length === 0) {
    throw RequestError.invalidParams(undefined, "a permission request needs options");
  }
  const answer = await ask(context, question, withdrawn);
  const option = answer && optionFor(question, answer);
  if (option?.kind.startsWith("allow")) context.work.noteEffect();
  if (option) return { outcome: { outcome: "selected", optionId: option.id } };
  // With no option that declines, the only way to say no is to cancel the turn.
  if (answer) context.cancelTurn();
  return { outcome: { outcome: "cancelled" } };
}

async function elicitation(context: ServiceContext, params: JsonObject, withdrawn: AbortSignal): Promise<object> {
  if ((params.mode ?? "form") !== "form") throw RequestError.invalidParams(undefined, "only form mode was offered");
  const answer = await ask(context, questionOf("elicitation/create", params, undefined) as Question, withdrawn);
  if (typeof answer === "object" && "content" in answer) return { action: "accept", content: answer.content };
  return { action: answer ? "decline" : "cancel" };
}

async function ask(context: ServiceContext, question: Question, withdrawn: AbortSignal): Promise<Answer | undefined> {
  const answer = await answerTo(question, context.settings.ask, AbortSignal.any([withdrawn, context.turnSignal()]));
  if (!context.turnSignal().aborted) withdrawn.throwIfAborted();
  return answer;
}

const RUN_OPTIONS = [
  { id: "allow", name: "Run it", kind: "allow_once" },
  { id: "deny", name: "Do not run it", kind: "reject_once" },
];

function serveTerminals(app: ClientApp, context: ServiceContext, roots: string[]): void {
  const { settings, terminals } = context;
  app
    .onRequest("terminal/create", async ({ params, signal }) => {
      const { command, args, env } = params;
      const cwd = confine(params.cwd ?? settings.cwd, roots);
      const words = [...(env ?? []).map(({ name, value }) => `${name}=${value}`), command, ...(args ?? [])];
      const title = `Run ${join(words)} in ${cwd}`;
      const question = { type: "question", kind: "permission", title, options: RUN_OPTIONS } as const;
      context.emit(question);
      const answer = await ask(context, question, signal);
      const optionId = answer && optionFor(question, answer)?.id;
      context.emit({ type: "answer", title, action: answer ? "selected" : "cancelled", optionId });
      if (optionId !== "allow") throw RequestError.internalError(undefined, "the user did not allow this command");
      context.work.noteEffect();
      return { terminalId: await terminals.create(params, cwd, settings.env) };
    })
    .onRequest("terminal/output", ({ params }) => terminals.get(params.terminalId).output())
    .onRequest("terminal/wait_for_exit", ({ params }) => terminals.get(params.terminalId).exited)
    .onRequest("terminal/kill", ({ params }) => terminals.get(params.terminalId).kill())
    .onRequest("terminal/release", ({ params }) => terminals.release(params.terminalId));
}
