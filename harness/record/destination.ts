import { constants, copyFileSync, linkSync, lstatSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { bestEffort } from "../wire/best-effort.ts";
import { systemCause } from "../wire/system-cause.ts";
import type { Continuation } from "./append.ts";
import { withFreeName } from "./free-name.ts";
import { OutputFile } from "./output.ts";

interface DestinationOptions {
  path: string;
  force: boolean;
  continuation: Continuation | undefined;
}

type Warn = (message: string) => void;

/**
 * Which file a run ends up in. What the path held before is lost only to a recording that is whole.
 *
 * A kill gives no notice, so with `force` the new file must stand at the path while the run goes on. The old one waits
 * under a second name, from which it can come back with no need for space.
 */
export class Destination {
  /** The old file's second name, which is litter once the recorder has gone. */
  readonly spare: string | undefined;
  /** The run is not at the path, or not whole, through a fault of the disk's. */
  hasFailed = false;
  readonly #options: DestinationOptions;
  /** The file to replace, behind any symbolic links. */
  readonly #old: string | undefined;
  #output: OutputFile | undefined;
  #warn: Warn = () => {};
  #hasReplaced = false;
  #isSpareNeeded = false;

  constructor(options: DestinationOptions) {
    const { path, force } = options;
    this.#options = options;
    this.#old = force && statSync(path, { throwIfNoEntry: false })?.isFile() ? realpathSync(path) : undefined;
    this.spare = this.#old && join(dirname(this.#old), `.acp-replay-${process.pid}-${Date.now()}.old`);
  }

  /** `blank` is what a new file holds until there is something to record, so that it opens after any kill. */
  open(blank: string, warn: Warn): OutputFile {
    const { path, force, continuation } = this.#options;
    this.#warn = warn;
    const found = force ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    if (continuation?.output) this.#output = continuation.output;
    else if (this.#old) this.#output = OutputFile.create(found?.isSymbolicLink() ? this.#old : path);
    else this.#output = found && !found.isFile() ? OutputFile.continue(path, 0) : OutputFile.create(path);
    if (this.#output.inherited === 0) this.#output.save(blank);
    if (!this.#old && this.#output.path !== path)
      warn(`${path} is taken, so this run is recorded in ${this.#output.path}`);
    return this.#output;
  }

  /** Puts the new file in the old one's place, if it is not there yet. */
  replace(): void {
    const output = this.#output;
    if (!output || !this.#old || !this.spare || this.#hasReplaced || this.hasFailed) return;
    try {
      if (statSync(this.#old, { throwIfNoEntry: false })) duplicate(this.#old, this.spare);
      renameSync(output.path, this.#old);
      output.path = this.#old;
      this.#hasReplaced = true;
    } catch (error) {
      this.hasFailed = true;
      this.#warn(`cannot replace ${this.#options.path}: ${systemCause(error)}. This run is recorded in ${output.path}`);
    }
  }

  /** Call when the file takes no more. */
  fail(error: unknown): void {
    const { path, continuation } = this.#options;
    const output = this.#output;
    this.hasFailed = true;
    const part = output && (output.inherited ? this.#takeBack(output) : this.#setAside(output));
    continuation?.forget();
    const kept = this.#old || output?.inherited ? ` ${path} is kept as it was.` : "";
    const rest = part ? `The part of this run that was written is in ${part}` : "This run is not recorded";
    this.#warn(`cannot write ${path}: ${systemCause(error)}.${kept} ${rest}; the conversation goes on.`);
  }

  /** `hasBegun` is false for an agent that failed at once, as after a typing mistake. */
  close(hasBegun: boolean): void {
    const { path } = this.#options;
    if (this.#old && !this.hasFailed && !hasBegun) {
      const run = this.#hasReplaced ? this.#restore() : this.#output?.path;
      this.#warn(`the agent failed at its start, so ${path} is kept.${run ? ` This run is recorded in ${run}` : ""}`);
    }
    if (!this.#isSpareNeeded) bestEffort(() => this.spare && rmSync(this.spare, { force: true }));
  }

  /** Leaves a file that was continued as it was before. Returns the name of its copy with this run's part, if any. */
  #takeBack(output: OutputFile): string | undefined {
    const copy = (name: string): string => {
      copyFileSync(output.path, name, constants.COPYFILE_EXCL);
      OutputFile.continue(name, output.size).markCutShort();
      return name;
    };
    const part = output.size > output.inherited ? atFreeName(output.path, copy) : undefined;
    bestEffort(() => output.revert());
    return part;
  }

  /** Marks a new file as a part, and returns its name if it holds anything. */
  #setAside(output: OutputFile): string | undefined {
    bestEffort(() => output.markCutShort());
    const part = this.#hasReplaced ? this.#restore() : output.path;
    if (output.size > 0) return part;
    if (this.#old && part) bestEffort(() => rmSync(part));
    return undefined;
  }

  /** Brings the old file back, and returns the new one's name if it could be given one. */
  #restore(): string | undefined {
    const [old, spare] = [this.#old as string, this.spare as string];
    // A later run has taken the path, and it is that run's now.
    if (!this.#output?.isInPlace) return undefined;
    const name = atFreeName(old, (free) => duplicate(old, free));
    this.#isSpareNeeded = !bestEffort(() => renameSync(spare, old));
    if (this.#isSpareNeeded) this.#warn(`cannot put the old recording back. It is in ${spare}`);
    return name;
  }
}

/** Makes a file at the next free name after `path`, if the disk allows. `make` gives back the name. */
function atFreeName(path: string, make: (name: string) => string): string | undefined {
  return bestEffort(() => withFreeName(path, make))?.value;
}

/** A link takes no space, but not every file system has them. */
function duplicate(file: string, name: string): string {
  if (!bestEffort(() => linkSync(file, name))) copyFileSync(file, name, constants.COPYFILE_EXCL);
  return name;
}
