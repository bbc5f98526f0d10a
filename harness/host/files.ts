import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { type ReadTextFileRequest, type ReadTextFileResponse, RequestError } from "@agentclientprotocol/sdk";
import { writeText } from "../files/write.ts";
import { isInside } from "../replay/player/effects.ts";

/** Answers `fs/read_text_file`, for a file inside `roots`. */
export function readTextFile({ path, line, limit }: ReadTextFileRequest, roots: string[]): ReadTextFileResponse {
  const file = confine(path, roots);
  if (!isRegularFile(file, path)) throw RequestError.resourceNotFound(path);
  const bytes = readFileSync(file);
  // An agent that edits a lossy reading would write the damage back.
  if (!isUtf8(bytes)) throw RequestError.invalidParams({ path }, `${path} is not UTF-8 text`);
  const content = bytes.toString();
  if (line == null && limit == null) return { content };
  const first = Math.max(line ?? 1, 1) - 1;
  const lines = content.split(/(?<=\n)/).slice(first, limit == null ? undefined : first + limit);
  return { content: lines.join("") };
}

/** Writes a file inside `roots`, and any missing folders. */
export function writeTextFile(path: string, content: string, roots: string[]): void {
  const file = confine(path, roots);
  isRegularFile(file, path);
  writeText(file, content);
}

/** The real path of `path`, with every symlink followed. It is refused unless that lies inside one of `roots`. */
export function confine(path: string, roots: string[]): string {
  if (!isAbsolute(path)) throw RequestError.invalidParams({ path }, `${path} is not an absolute path`);
  const real = realPathOf(path);
  if (real === undefined || !roots.some((root) => isInside(real, realpathSync.native(root)))) {
    throw RequestError.invalidParams({ path }, `${path} is not inside the session's folders`);
  }
  return real;
}

/** The real path of a file that need not exist yet, or nothing if where it leads cannot be told. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") return undefined;
    // A dangling symlink leads elsewhere, and `..` after a missing folder would hide the links that follow it.
    if (lstatSync(path, { throwIfNoEntry: false }) || basename(path) === ".." || dirname(path) === path)
      return undefined;
    const folder = realPathOf(dirname(path));
    return folder && join(folder, basename(path));
  }
}

/** Whether the file exists. Anything but a regular file is refused: reading a named pipe would never return. */
function isRegularFile(file: string, path: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw RequestError.invalidParams({ path }, `${path} is not a regular file`);
  return stats !== undefined;
}
