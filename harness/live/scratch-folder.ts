import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new folder that only this user can read. */
export class ScratchFolder {
  readonly path: string;

  /** Programs report real paths, so the default `parent` has its links resolved. */
  constructor(prefix = "acp-replay-", parent: string = realpathSync(tmpdir())) {
    this.path = mkdtempSync(join(parent, prefix));
  }

  /** Makes a folder inside, and gives its path. */
  add(name: string): string {
    const path = join(this.path, name);
    mkdirSync(path);
    return path;
  }

  remove(): void {
    // A process that has just been ended may still be writing here.
    rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
  }
}
