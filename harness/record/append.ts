import { createHash } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileSource, openConversation } from "../files/read.ts";
import { writePieces } from "../files/write.ts";
import { countPlaceholders, type Earlier } from "../recording/normalise/numbering.ts";
import { contentLines, cutShortAt, hasMark } from "../recording/source.ts";
import { MOVED, UNFINISHED } from "../recording/unfinished.ts";
import { bestEffort } from "../wire/best-effort.ts";
import { InputError } from "../wire/input-error.ts";
import { OutputFile } from "./output.ts";

/** A file that `record --append` has to itself. */
export interface Continuation {
  /** Absent if the file is new. */
  output: OutputFile | undefined;
  earlier?: Earlier | undefined;
  masks?: string[] | undefined;
  /** Notes which number each value got, for the next run. */
  remember(names: ReadonlyMap<string, string>): void;
  /** Takes back the notes of this run, and notes that it was lost. */
  forget(): void;
}

/** A host may start the next agent a moment before the last one has gone. */
const WAIT_FOR_TURN_MS = 2000;
const LOST = "lost";

/**
 * Prepares to add a run to `path`. Returns nothing if another recorder is at work on it, or if it was cut short: a run
 * after the gap would make it look whole.
 *
 * A recording cannot say which real id each number stood for, or its bytes would differ between runs. So the ids'
 * digests are kept in the system's temporary folder.
 */
export async function continuationOf(path: string, raw: boolean): Promise<Continuation | undefined> {
  const folder = notesFolder(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!(await takeTurn(folder))) return undefined;
  const notes = join(folder, "numbers");
  const conversation = existsSync(path) && statSync(path).size > 0 ? openConversation(path) : undefined;
  if (conversation && raw !== (conversation.header === undefined)) {
    throw new InputError(`this is a ${raw ? "recording. Leave out" : "capture. Add"} --raw to append to it.`, {
      file: path,
    });
  }
  if (conversation && cutShortAt(fileSource(path)) !== undefined) return undefined;
  let steps = 0;
  for (const _entry of conversation?.entries ?? []) steps++;
  if (steps === 0) {
    rmSync(notes, { force: true });
    return { output: existsSync(path) ? OutputFile.continue(path, 0) : undefined, ...noteTaker(notes) };
  }
  const noted = existsSync(notes) ? readFileSync(notes, "utf8") : "";
  const names = new Map(noted.split("\n").map((line) => line.split(" ") as [string, string]));
  const counts = raw ? undefined : countPlaceholders(contentLines(fileSource(path)));
  const earlier = counts && { counts, knowsIds: names.size > 1, nameOf: (value: string) => names.get(digest(value)) };
  return {
    output: reopen(path),
    earlier,
    masks: conversation?.header?.masks,
    ...noteTaker(notes),
  };
}

/**
 * Throws if a run that was to be added to the temporary file `path` could not be written whole. After the first run the
 * file itself does not show that, because it is put back as it was.
 */
export function refuseLostRun(path: string): void {
  const isCutShort = existsSync(path) && cutShortAt(fileSource(path)) !== undefined;
  if (!isCutShort && !existsSync(join(notesFolder(path), LOST))) return;
  const cause = "the recorder could not write the whole conversation, so nothing is saved.";
  throw new InputError(`${cause} Make room in ${tmpdir()}, and record again.`);
}

function notesFolder(path: string): string {
  return join(tmpdir(), `acp-replay-append-${digest(userInfo().username + resolve(path))}`);
}

/** Without its notes a later run only gives other numbers, so a fault in writing them stops nothing. */
function noteTaker(notes: string): Pick<Continuation, "remember" | "forget"> {
  const before = statSync(notes, { throwIfNoEntry: false })?.size ?? 0;
  let noted = 0;
  // A map's iterator also meets what is added later.
  let unnoted: Iterator<[string, string]> | undefined;
  return {
    remember(names) {
      unnoted ??= names.entries();
      let text = "";
      for (; noted < names.size; noted++) {
        const [value, name] = unnoted.next().value;
        text += `${digest(value)} ${name}\n`;
      }
      if (text) bestEffort(() => appendFileSync(notes, text));
    },
    forget() {
      bestEffort(() => truncateSync(notes, before));
      // An empty file takes no space.
      bestEffort(() => writeFileSync(join(dirname(notes), LOST), ""));
    },
  };
}

/** Opens the file after its last whole line, and ends that line if it has no newline. */
function reopen(path: string): OutputFile {
  let size = 0;
  for (const line of fileSource(path).lines) {
    if (hasMark(line, MOVED)) return reopen(mended(path));
    if (typeof line !== "string" || hasMark(line, UNFINISHED)) break;
    size += Buffer.byteLength(line) + 1;
  }
  if (size > statSync(path).size) appendFileSync(path, "\n");
  return OutputFile.continue(path, size);
}

/** Puts lines that a killed recorder was moving in their place. */
function mended(path: string): string {
  writePieces(path, true, (write) => {
    for (const { text } of contentLines(fileSource(path))) write(`${text}\n`);
  });
  return path;
}

/** Each recorder leaves its pid, and goes ahead only if it then sees no other living one. A kill leaves nothing locked. */
async function takeTurn(folder: string): Promise<boolean> {
  const own = String(process.pid);
  const deadline = Date.now() + WAIT_FOR_TURN_MS;
  do {
    writeFileSync(join(folder, own), "");
    const others = readdirSync(folder).filter((name) => /^\d+$/.test(name) && name !== own);
    const gone = others.filter((name) => !bestEffort(() => process.kill(Number(name), 0)));
    for (const name of gone) rmSync(join(folder, name), { force: true });
    if (gone.length === others.length) return true;
    rmSync(join(folder, own));
    await sleep(10 + Math.random() * 50);
  } while (Date.now() < deadline);
  return false;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}
