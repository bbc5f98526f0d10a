import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { LiveText } from "../../harness/redact/live-text.ts";
import { Redactor } from "../../harness/redact/redactor.ts";

const KNOWN = ["qv7made0up3value9", "a horse with 4 made-up legs"];
const TOKEN = `ghp_${"Zx9Yw8Vu7".repeat(4)}`;
const KEY_LINE = "MIIEvQ9madeUp4Key0Body7".repeat(3).slice(0, 64);
const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${`${KEY_LINE}\n`.repeat(50)}Qk1u==\n-----END RSA PRIVATE KEY-----`;
const PARTS = [
  ...KNOWN,
  TOKEN,
  KEY,
  "API_TOKEN=k3j4h5g6f7d8s9a0q1w2",
  '"password": "tr0ub4dor&3x"',
  "Authorization: Bearer m4d3up0t0k3n5v4lu3",
  "postgres://app:s3cr3tw0rd@db.example/app",
  "curl -s -u admin:pa55w0rd9 https://example.com",
  "POSTGRES_PASSWORD=postgres",
  "passphrase = 'three made-up words'",
  "<password>open sesame 42</password>",
  "The password is m4deUpW0rd for now.",
  "mysql -u root -pm4deUpW0rd app",
  "deploy --api-key m4deUpK3y99 --force",
  "machine example.com login ann password m4deUpW0rd",
  "\n| user | password |\n|---|---|\n| ann | m4deUpW0rd |\n| bob | oth3rW0rd |\n",
  "\n- name: DB_PASSWORD\n  value: m4deUpW0rd\n",
  "\nsecret: |\n  m4deUpL1ne\n  oth3rL1ne\n",
  '\n"token":\n  "m4deUpV4lue"\n',
  "\u001b[1mAPI_KEY\u001b[0m=\u001b[32mm4deUpV4lue\u001b[0m",
  Buffer.from("DB_PASSWORD=m4deUpW0rd\nHOST=db\n").toString("base64"),
  "const token = await readToken(file);",
  "The tests pass, and it's done.",
  "テストは通りました😀",
  "plain words ".repeat(30),
];

function cut(text, sizes) {
  const pieces = [];
  for (let at = 0; at < text.length; at += pieces.at(-1).length)
    pieces.push(text.slice(at, at + sizes[pieces.length % sizes.length]));
  return pieces;
}

test.each(["all", "answer"] as const)("however a text is cut, scope %s gives the redaction of the whole", (scope) => {
  const parts = fc.array(fc.tuple(fc.constantFrom(...PARTS), fc.constantFrom(" ", "\n", "\r\n")), { maxLength: 8 });
  const sizes = fc.array(fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 90 })), { minLength: 1, maxLength: 5 });
  const property = fc.property(parts, fc.option(sizes), (chosen, lengths) => {
    const text = chosen.flat().join("");
    const redactor = new Redactor(KNOWN);
    const live = new LiveText(redactor, scope);
    const pieces = lengths ? cut(text, lengths) : text.split(/(?<=\n)/);
    const shown = pieces.map((piece) => live.push(piece)).join("") + live.end();
    expect(shown).toBe(scope === "all" ? redactor.text(text) : redactor.answer(text));
    for (const secret of [...KNOWN, TOKEN, KEY_LINE]) expect(shown).not.toContain(secret);
  });
  fc.assert(property, { numRuns: 100 });
});

test.each([
  ["user,password\n", (row) => `ann${row},m4deUpW0rd${row}\n`],
  ["| user | password |\n|---|---|\n", (row) => `| ann${row} | m4deUpW0rd${row} |\n`],
  ["kind: Secret\ndata:\n", (row) => `  k${row}: m4deUpW0rd${row}\n`],
])("the heading %j still counts many rows later", (heading, rowOf) => {
  const live = new LiveText(new Redactor());
  const text = `Here it is.\n${heading}${Array.from({ length: 500 }, (_, row) => rowOf(row)).join("")}`;
  const shown = cut(text, [97]).map((piece) => live.push(piece));
  expect(shown.join("") + live.end()).toBe(text.replace(/m4deUpW0rd\d+/g, "__REDACTED__"));
});

test("prose is shown but for its last word, and a finished line at once", () => {
  const live = new LiveText(new Redactor(KNOWN));
  expect(live.push("The tests should run fir")).toBe("The tests should run ");
  expect(live.push("st.\n")).toBe("first.\n");
  expect(live.push("テストは通りました")).toBe("テストは通りま");
});

test("a pause shows all but a secret that has begun", () => {
  const live = new LiveText(new Redactor(), "answer");
  expect(live.push("All done.") + live.pause()).toBe("All done.");
  expect(live.push(` Use ${TOKEN.slice(0, 9)}`) + live.pause()).toBe(" Use ");
  expect(live.push(`${TOKEN.slice(9)} now`) + live.end()).toBe("__REDACTED__ now");
});

const SIGNED = "Zq8vN3xL/p0Rt&7Yw+k2";

test.each([
  [SIGNED, 0],
  [encodeURIComponent(SIGNED), 0],
  [SIGNED.replace("&", "&amp;"), 0],
  // Three characters of base64 are too few to tell from a word.
  [Buffer.from(SIGNED).toString("base64"), 3],
])("wherever a pause or the end cuts the known value %s, at most %i characters show", (spelling, most) => {
  for (let at = 1; at < spelling.length; at++) {
    const begin = () => {
      const live = new LiveText(new Redactor([SIGNED]), "answer");
      return { live, shown: live.push(`Use ${spelling.slice(0, at)}`) + live.pause() };
    };
    const { live, shown } = begin();
    expect(shown).toBe(`Use ${at > most ? "" : spelling.slice(0, at)}`);
    expect(live.push(`${spelling.slice(at)} now`) + live.end()).toBe("__REDACTED__ now");
    if (at > 3) expect(begin().live.end(true)).toBe("__REDACTED__");
  }
});

test("a word that only starts like a known value comes out whole", () => {
  const live = new LiveText(new Redactor([SIGNED]), "answer");
  expect(live.push("Plan Z") + live.pause() + live.push("ero, or Z") + live.pause() + live.end(true)).toBe(
    "Plan Zero, or Z",
  );
});

test.each(["word ", "x", `${TOKEN} `])("twice as much of %j is searched about twice as long", (unit) => {
  const searched = (length) => {
    const redactor = new Redactor();
    const find = vi.spyOn(redactor, "find").mockReturnValue([]);
    const live = new LiveText(redactor);
    for (const piece of cut(unit.repeat(length / unit.length), [50])) live.push(piece);
    return find.mock.calls.reduce((sum, [text]) => sum + text.length, 0);
  };
  expect(searched(200_000) / searched(100_000)).toBeLessThan(2.5);
});
