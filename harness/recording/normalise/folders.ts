import { literally } from "../../wire/spans.ts";
import { FORMS, type Form, SILENT_FORMS, sampleInForm, sampleOf } from "../placeholders.ts";
import { installFolderOf, packagePathsIn } from "./install-folder.ts";

/** One way in which a known folder may be written. */
export interface FolderSpelling {
  /** `cwd`, `cwd.2`, `home` or `install`. */
  name: string;
  /** The folder as it was given. */
  path: string;
  form: Form | undefined;
  /** The form that keeps a Windows folder's separators, where they must be kept. */
  inContent?: Form | undefined;
  /** Only a placeholder is read as this, so what stands around it does not matter. */
  isSure?: true;
  isWindows: boolean;
  /** It has one segment, as `/app` has, and so reads like a route, a tag or a folder of another machine. */
  isShort: boolean;
}

const WINDOWS = /^(?:[A-Za-z]:[\\/]|\\\\)/;
const USUAL_HOME = /^(?:\/Users|\/home|[A-Za-z]:[\\/]Users)[\\/][^\\/]+/;
const HOMES_IN_JSON =
  /(?<=[^\w./-]|file:\/\/|\\n)(?:\/Users\/|\/home\/|[A-Za-z]:(?:\\\\|\/)Users(?:\\\\|\/))[\p{L}\d_][\p{L}\d_.-]*(?<!\.)/gu;
/** Beyond this many, folders are masked only where a field names them. */
const SEARCHED_FOLDERS = 200;
const SEARCHED_INSTALLS = 16;
const SAMPLES = "/replay/";

/** The folders that differ from run to run: working folders, HOME, and where the agent is installed. */
export class Folders {
  readonly spellings: Map<string, FolderSpelling> = new Map();
  /** Changes whenever `spellings` do. */
  revision = 0;
  readonly #installs = new Set<string>();
  readonly #names = new Map<string, string>();
  readonly #realPath: (path: string) => string;
  readonly #guessesHome: boolean;

  constructor(home: string | undefined, realPath?: (path: string) => string) {
    this.#realPath = realPath ?? ((path) => path);
    // Without a way to look at the disk, the conversation may come from another machine.
    this.#guessesHome = !realPath;
    this.addHome(String(sampleOf("home")));
    if (home) this.addHome(home);
    this.#add(String(sampleOf("install")), "install");
  }

  /** The placeholder name of a folder that a session was opened in. */
  nameOf(path: string): string | undefined {
    return this.#names.get(path);
  }

  /** The first working folder. */
  get working(): string | undefined {
    return this.#names.keys().next().value;
  }

  addHome(path: string): void {
    if (!this.spellings.has(path)) this.#add(path, "home");
  }

  /** Takes in a file of the agent's own program. */
  addProgram(path: string): void {
    const folder = isAbsolute(path) && !liesIn(path, String(sampleOf("install"))) && installFolderOf(path);
    if (!folder || this.spellings.has(folder) || this.#installs.size >= SEARCHED_INSTALLS) return;
    if ([...this.#names.keys()].some((working) => this.#isUsers(folder, working))) return;
    this.#installs.add(folder);
    this.#add(folder, "install");
  }

  /** Takes in the packages that an error or a log names. */
  addProgramsIn(text: string): void {
    for (const path of packagePathsIn(text, this.pattern())) this.addProgram(path);
  }

  /** An agent may be installed in the project that it works on, or above it. What is there is the user's. */
  #isUsers(install: string, working: string): boolean {
    const spelt = [working, this.#realPath(working)].filter((path) => path !== "/");
    return spelt.some((path) => liesIn(install, path) || liesIn(path, install));
  }

  /** The same as `addHomeOf`, but only for a log that may be from another machine. */
  guessHomeOf(path: string): void {
    if (this.#guessesHome) this.addHomeOf(path);
  }

  /** Guesses from every path in a JSON text. */
  guessHomesIn(json: string): void {
    for (const [home] of json.matchAll(HOMES_IN_JSON)) {
      const path = home.replaceAll("\\\\", "\\");
      if (this.spellings.size < SEARCHED_FOLDERS && !this.spellings.has(path)) this.guessHomeOf(path);
    }
  }

  /** Takes the user's folder that `path` lies in, if any, for HOME. */
  addHomeOf(path: string): void {
    const home = USUAL_HOME.exec(path)?.[0];
    if (home) this.addHome(home);
  }

  addWorking(path: string): void {
    if (this.#names.has(path) || !isAbsolute(path)) return;
    for (const install of this.#installs) {
      if (!this.#isUsers(install, path)) continue;
      this.#installs.delete(install);
      for (const [text, spelling] of this.spellings) {
        if (spelling.name === "install" && [install, this.#realPath(install)].includes(spelling.path))
          this.spellings.delete(text);
      }
      this.revision++;
    }
    const known = this.spellings.get(this.#realPath(trimmed(path)))?.name;
    const count = new Set(this.#names.values()).size;
    const name = known?.startsWith("cwd") ? known : count === 0 ? "cwd" : `cwd.${count + 1}`;
    this.#names.set(path, name);
    if (count >= SEARCHED_FOLDERS) return;
    this.guessHomeOf(path);
    this.#add(path, name);
  }

  /** Alternatives of a regular expression that match every spelling but that in the form `except`, the longest first. */
  pattern(except?: Form): string {
    return [...this.spellings]
      .flatMap(([text, { form }]) => (except && form === except ? [] : text))
      .sort((a, b) => b.length - a.length)
      .map(literally)
      .join("|");
  }

  #add(given: string, name: string): void {
    this.revision++;
    for (const path of new Set([trimmed(given), this.#realPath(trimmed(given))])) {
      if (path.length < 3 || !path.isWellFormed()) continue;
      const isWindows = WINDOWS.test(path);
      const isDeep = path.length >= 8 && /[\\/].+[\\/]/.test(path);
      const isShort = !isWindows && path.lastIndexOf("/") === 0;
      const add = (text: string, form?: Form, more?: Partial<FolderSpelling>): void =>
        void this.spellings.set(text, { name, path, form, isWindows, isShort, ...more });
      // Where two forms are spelled alike, the plainest comes last and wins.
      for (const form of isDeep ? (["slug", "component", "bare"] as const) : []) add(FORMS[form](path), form);
      for (const url of [FORMS.url(path), path.split("/").map(encodeURIComponent).join("/")]) add(url, "url");
      if (path.startsWith(SAMPLES))
        for (const form of SILENT_FORMS) add(sampleInForm(path, form), form, { isSure: true });
      if (!isWindows) add(path);
      for (const form of isWindows ? (["slashes", "doubled", "backslashes"] as const) : []) {
        const text = FORMS[form](path);
        const inContent = form === "backslashes" && text === path ? undefined : form;
        // A drive's letter comes in either case.
        for (const drive of [text.charAt(0).toUpperCase(), text.charAt(0).toLowerCase()])
          add(drive + text.slice(1), undefined, { inContent });
      }
    }
  }
}

function trimmed(path: string): string {
  return path.replace(/(?<=[^\\/])[\\/]$/, "");
}

function isAbsolute(path: string): boolean {
  return path.startsWith("/") || WINDOWS.test(path);
}

/** Whether `path` is `folder`, or lies in it. */
function liesIn(path: string, folder: string): boolean {
  return FORMS.slashes(`${path}/`).startsWith(FORMS.slashes(`${trimmed(folder)}/`));
}
