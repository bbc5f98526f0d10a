import { EventEmitter, once } from "node:events";
import { type HttpHandler, http } from "msw";
import { isObject, type Json, type JsonObject } from "../wire/json.ts";
import { parseMessage } from "../wire/message.ts";
import type { HttpError, ModelApi, ModelRequest, Reply } from "./api.ts";
import { asksForTitle, stepFor } from "./route.ts";
import type { ModelScenario, ModelStep } from "./scenario.ts";
import { spellTool, type ToolSpelling } from "./tools.ts";

/** A request that reached the scripted model. */
export interface Received extends ModelRequest {
  api: string;
  path: string;
  headers: Record<string, string>;
  body: JsonObject;
  /** The index of the step that answered, or why none did. */
  step: number | "title" | "over the cap";
}

export interface ModelSetup {
  scenario: ModelScenario;
  apis: readonly ModelApi[];
  tools: readonly ToolSpelling[];
  /** Requests past this number get an error that is not retried, because some agents loop. 200 by default. */
  maxRequests?: number | undefined;
  /** Leaves requests for a session title unanswered, since a title would race with the turn. */
  holdTitles?: boolean | undefined;
}

const TITLE = "Scripted session";

/** Plays a scenario in every API's format. It emits `request` with each `Received`, and `hold` when a stream waits. */
export class ScriptedModel extends EventEmitter<{ request: [Received]; hold: []; release: [] }> {
  /** Every request so far, in order of arrival. */
  readonly received: Received[] = [];
  /** The msw handlers, for a server of your own. */
  readonly handlers: HttpHandler[];
  readonly #setup: ModelSetup;

  constructor(setup: ModelSetup) {
    super();
    this.setMaxListeners(0);
    this.#setup = setup;
    this.handlers = setup.apis.flatMap((api) => [
      http.post(api.path, ({ request }) => this.#answer(api, request)),
      ...(api.counter ? [http.post(api.counter.path, () => Response.json(api.counter?.body))] : []),
    ]);
  }

  /** Lets the streams that are being held go on to their end. */
  release(): void {
    this.emit("release");
  }

  async #answer(api: ModelApi, request: Request): Promise<Response> {
    const body = parseMessage(await request.text());
    if (!body) return failure(api.faults.invalid_request);
    const { scenario, tools, holdTitles, maxRequests = 200 } = this.#setup;
    const url = new URL(request.url);
    const asked = api.read(body, url);
    const ordinary = asksForTitle(asked) ? "title" : stepFor(scenario, asked);
    const index = this.received.length < maxRequests ? ordinary : "over the cap";
    const earlier = this.received.filter(({ step }) => step === index).length;
    const headers = Object.fromEntries(request.headers);
    const received: Received = { ...asked, api: api.name, path: url.pathname, headers, body, step: index };
    this.received.push(received);
    this.emit("request", received);

    if (index === "over the cap") return failure(api.faults.invalid_request);
    if (index === "title" && holdTitles) await once(request.signal, "abort");
    const title = asked.outputKeys.length > 0 ? JSON.stringify({ title: TITLE }) : TITLE;
    const step: ModelStep = index === "title" ? { text: title } : (scenario[index] ?? {});
    if (step.fault && earlier < (step.times ?? Number.POSITIVE_INFINITY))
      return failure(api.faults[step.fault], step.retryAfter);
    const call = step.tool && spellTool(step.tool, tools, asked);
    if (step.tool && !call) return failure(api.faults.invalid_request);
    const reply: Reply = {
      number: asked.messages.filter(({ role }) => role === "assistant").length + 1,
      model: asked.model,
      thought: step.thought,
      text: [step.text ?? []].flat(),
      call,
      finish: step.end && step.end !== "cut" ? step.end : call ? "tool" : "done",
    };
    const [opening, closing] = asked.streamed ? eventsOf(api, reply) : ["", JSON.stringify(api.whole(reply))];
    const type = asked.streamed ? "text/event-stream" : "application/json";
    return new Response(this.#body(step, opening, closing), { headers: { "content-type": type } });
  }

  #body({ hold, end }: ModelStep, opening: string, closing: string): ReadableStream<Uint8Array> {
    const released = hold && once(this, "release");
    let opened = false;
    const pull = async (stream: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      if (!opened) {
        opened = true;
        return stream.enqueue(Buffer.from(opening));
      }
      if (hold) this.emit("hold");
      await released;
      if (end === "cut") return stream.error(new Error("the scenario cuts this stream"));
      stream.enqueue(Buffer.from(closing));
      stream.close();
    };
    // Nothing is read ahead, because an error would discard the opening while it waits in the queue.
    return new ReadableStream({ pull }, { highWaterMark: 0 });
  }
}

function eventsOf(api: ModelApi, reply: Reply): [string, string] {
  const format = (data: Json): string => {
    const name = api.namesEvents && isObject(data) ? `event: ${data.type}\n` : "";
    return `${name}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
  };
  const { opening, closing } = api.stream(reply);
  return [opening.map(format).join(""), closing.map(format).join("")];
}

function failure({ status, headers, body }: HttpError, retryAfter?: number): Response {
  const wait = retryAfter !== undefined && { "retry-after": `${retryAfter}`, "retry-after-ms": `${retryAfter * 1000}` };
  return Response.json(body, { status, headers: { ...headers, ...wait } });
}
