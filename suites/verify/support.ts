import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { join as shellLine } from "shlex";
import { readConversation } from "../../harness/recording/conversation.ts";
import { normalise } from "../../harness/recording/normalise.ts";
import { formatRecording } from "../../harness/recording/steps.ts";
import { script } from "../../harness/replay/script/builder.ts";
import { call, ownCommand, scratch } from "../support/index.ts";

/** Put together here, so that no scanner takes this file for a leak. */
export const SECRET = ["ghp", "Zx9Qw3Er7Ty1Ui5Op2As8Df4Gh6Jk0LmNbVc"].join("_");

/** The text of a script with one session, in which `write` adds the turns. */
export function scripted(write = (s) => s.prompt("Hi").say("Hel", "lo.").endTurn(), setup = {}) {
  return formatRecording(script((s) => write(s.initialize(setup).newSession())));
}

/** The same as the normaliser would have written it. */
export function recorded(write, header = {}) {
  const { entries } = readConversation({ file: "script", lines: scripted(write).split("\n") }, { exact: true });
  return formatRecording(normalise(entries, { header }));
}

/** A folder with these files, and the means to run the command in it. */
export function project(files) {
  const cwd = scratch();
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  for (const [name, text] of Object.entries(files)) write(name, text);
  return {
    cwd,
    write,
    read,
    edit: (name, from, to) => write(name, read(name).replace(from, to)),
    snapshot: () => Object.fromEntries(readdirSync(cwd).map((name) => [name, read(name)])),
    run: (...args) => call(args, { cwd }),
  };
}

/** As an editor on Windows might save it. */
export function asSaved(text) {
  return `\ufeff\r\n${text.trimEnd().replaceAll("\n", "\r\n\r\n")}`;
}

/** One of our own commands, as a value for `--host` or `--agent`. */
export function ownLine(...args) {
  return shellLine(ownCommand(...args));
}
