import type { Server } from "node:net";
import { type ModelSetup, ScriptedModel } from "./scripted-model.ts";
import { type Serving, serve } from "./serve.ts";

/** A scripted model that is being served. */
export type RunningModel = ScriptedModel & Serving;

/** Serves a scenario on a loopback port (0 for any), or on a socket that already listens. */
export async function startModel(setup: ModelSetup, at: number | Server = 0): Promise<RunningModel> {
  const model = new ScriptedModel(setup);
  return Object.assign(model, await serve(model.handlers, at));
}
