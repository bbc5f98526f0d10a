import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { fileSource } from "../../harness/files/read.ts";
import { textSource } from "../../harness/recording/source.ts";
import { Player } from "../../harness/replay/player/player.ts";

const folder = mkdtempSync(join(tmpdir(), "long-update-"));
const file = join(folder, "script.acp.jsonl");
afterAll(() => rmSync(folder, { recursive: true }));

const LONG = 'naïve \\"日本語\\" 🙂\\n{{cwd}}/a {{!own}} '.repeat(4000);
const update = (text, more = "") =>
  `{"agent":{"method":"session/update","params":{"sessionId":"{{session.1}}","update":{"sessionUpdate":"tool_call","title":"${text}","pid":"{{pid.1}}"}}${more}}}`;

function played(source) {
  try {
    const player = new Player(source, { side: "agent", folder: "/home/zoë" });
    let sent = "";
    for (let action = player.next(); action; action = player.next()) sent += action.toString();
    return sent;
  } catch (error) {
    return `refused: ${error.message}`;
  }
}

test.each([
  [
    "text in many scripts, with placeholders",
    update(LONG),
    /"title":"naïve \\"日本語\\" 🙂\\n\/home\/zoë\/a \{\{own\}\}/,
  ],
  ["a carriage return", `${update(LONG)}\r`, /"pid":4100001\}\}\}\n/],
  ["white space around it", ` ${update(LONG)} `, /zoë/],
  ["an id", update(LONG, ',"id":1'), /"id":1/],
  [
    "placeholders side by side",
    update(`${LONG}{{{cwd}}{{cwd|url}}{{pid.1}}}`),
    /\{\/home\/zoë\/home\/zo%C3%AB4100001\}"/,
  ],
  ["placeholders far apart", update(`{{cwd}}${"é".repeat(70_000)}{{cwd}}`), /"\/home\/zoëé+\/home\/zoë"/],
  ["braces that are escaped many times", update(`${LONG} {{${"!".repeat(150)}a}}`), /\{\{!{149}a\}\}/],
  ["nothing but escapes", update("\\u00e9\\\\\\n".repeat(20_000)), /u00e9/],
  ["a version of its own", update(LONG, ',"jsonrpc":"2.0"'), /^\{"method".*"jsonrpc":"2.0"\}\n/],
  ["a wrong escape", update(`${LONG}\\x`), /^refused.*:2: .*not JSON/],
  ["a control character", update(`${LONG}\t`), /^refused.*:2: .*not JSON/],
  ["no end", update(LONG).slice(0, -1), /^refused.*:2: .*cut off/],
  ["an unknown placeholder", update(`${LONG}{{nothing}}`), /^refused.*:2: unknown placeholder/],
])("a long update with %s plays from a file as it does from text", (_, step, expected) => {
  const text = `{"acpReplay":1}\n${step}\n${update("short")}\n`;
  writeFileSync(file, text);
  const sent = played(fileSource(file));
  expect(expected.test(sent)).toBe(true);
  expect(sent === played(textSource(text, file))).toBe(true);
});

test("a long update that is not UTF-8 is refused", () => {
  writeFileSync(file, `{"acpReplay":1}\n${update("é".repeat(100_000))}\n`, "latin1");
  expect(played(fileSource(file))).toMatch(/:2: this is not UTF-8/);
});
