import { Connection, type Frame } from "../../protocol/connection.ts";
import { createsSession, reopensSession, textOf } from "../../protocol/versions.ts";
import { fillJson, type PlaceholderValues, sampleValue } from "../../recording/placeholders.ts";
import { parseObject } from "../../recording/source.ts";
import { entryOfStep, toStep } from "../../recording/steps.ts";
import type { Place } from "../../wire/input-error.ts";
import { asString } from "../../wire/json.ts";
import { permissionOf } from "../player/match.ts";
import { type Script, sourceOf, stepLines } from "../script/script.ts";
import type { HostPlaceholder, HostValues } from "./host-command.ts";

/** What a host must be told, and must find in its folder, to follow a script. */
export interface ScriptFacts {
  values: HostValues;
  /** The step that each value comes from. */
  places: Map<HostPlaceholder, Place>;
  /** What it reads before it writes, by path. */
  files: Map<string, ScriptFile>;
  /** The sum of the script's waits. */
  waitMs: number;
}

interface ScriptFile {
  /** A file that is only written has none. */
  text: string | undefined;
  place: Place;
}

/** Reads the whole script, for a host that works in `cwd`. A fault in it is thrown. */
export function factsOf(script: Script, cwd: string): ScriptFacts {
  const facts: ScriptFacts = { values: {}, places: new Map(), files: new Map(), waitMs: 0 };
  const connection = new Connection();
  const files = new FirstReads();
  const values: PlaceholderValues = (placeholder) => (placeholder.name === "cwd" ? cwd : sampleValue(placeholder));
  let opened = false;
  let broke = false;
  let prompts = 0;
  for (const place of stepLines(sourceOf(script))) {
    const step = toStep(parseObject(fillJson(place.text, values, place), place), place);
    if ("wait" in step) facts.waitMs += step.wait;
    broke ||= "restart" in step;
    const frame = connection.take(entryOfStep(step));
    if (!frame) continue;
    const at = { file: place.file, line: place.line };
    files.take(frame, at);
    if (!("host" in step) || step.optional || step.repeat) continue;
    const take = (name: HostPlaceholder, value: string | undefined): void => {
      if (value === undefined || facts.places.has(name)) return;
      facts.values[name] = value;
      facts.places.set(name, at);
    };
    if (!opened && reopensSession(frame.method)) take("session", asString(frame.body.sessionId));
    opened ||= createsSession(frame.method) || reopensSession(frame.method);
    if (frame.method !== "session/prompt") takeValues(frame, take);
    // After a restart, a prompt is the host's own way of going on.
    else if (!broke || prompts === 0) take(++prompts > 1 ? `prompt${prompts}` : "prompt", textOf(frame.body.prompt));
  }
  return { ...facts, files: files.texts() };
}

function takeValues(
  { method, kind, body, session, message, request }: Frame,
  take: (name: HostPlaceholder, value: string | undefined) => void,
): void {
  if (method === "session/set_mode") take("mode", asString(body.modeId));
  else if (method === "session/set_config_option" && session?.configOption(body.configId)?.category === "mode") {
    take("mode", asString(body.value));
  } else if (kind === "response") take("permission", permissionOf(message, request?.params.options));
}

// A read that starts further down is not believed: the lines before it would have to be made up.
const MAX_LINE = 1_000_000;

/** Pieces together what each file held at the start, from the reads that came before any write. */
class FirstReads {
  readonly #files = new Map<string, { place: Place; lines?: (string | undefined)[] }>();
  readonly #written = new Set<string>();

  take({ from, kind, method, body, request, message }: Frame, place: Place): void {
    const path = asString(request?.params.path);
    if (from !== "host" || kind !== "response" || path === undefined || this.#written.has(path)) return;
    const file = this.#files.get(path) ?? { place };
    const first = Math.max(1, Number(request?.params.line ?? 1));
    if (method === "fs/write_text_file") {
      this.#written.add(path);
      if (message.error === undefined) this.#files.set(path, file);
    } else if (method === "fs/read_text_file" && typeof body.content === "string" && first <= MAX_LINE) {
      file.lines ??= [];
      for (const [index, line] of body.content.split(/(?<=\n)/).entries()) file.lines[first - 1 + index] ??= line;
      this.#files.set(path, file);
    }
  }

  texts(): Map<string, ScriptFile> {
    const join = (lines: (string | undefined)[]): string =>
      Array.from(lines, (line = "", index) =>
        index < lines.length - 1 && !line.endsWith("\n") ? `${line}\n` : line,
      ).join("");
    return new Map([...this.#files].map(([path, { lines, place }]) => [path, { text: lines && join(lines), place }]));
  }
}
