import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { CaptureWriter } from "../../harness/recording/capture-writer.ts";
import { secretsOfSource } from "../../harness/recording/find-secrets.ts";
import { textSource } from "../../harness/recording/source.ts";
import { secretsIn } from "../../harness/redact/conversation.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import {
  agent,
  captureText,
  entriesOf,
  frames,
  normalised,
  pieces,
  redactText,
  saidIn,
  stepsOf,
} from "../recording/support/frames.ts";
import { packagePath } from "../support/index.ts";

// Every secret here is made up, and built from parts so that no scanner takes it for a real one.
const BODY = "Zk3q9Xw2Lm7Pv4Rt8Yb1Nc6Hd5Jf0Gs2Ue9Ai";
const KEY = [
  "-----BEGIN RSA PRIVATE",
  `KEY-----\n${`${BODY}${BODY}\n`.repeat(24)}Qw==\n-----END RSA PRIVATE`,
  "KEY-----",
].join(" ");
const JWT = `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"someone12"}').replaceAll("=", "")}.${BODY}`;
const PREFIXES = [
  "sk-ant-api03-",
  "sk-ant-oat01-",
  "sk-proj-",
  "sk-or-v1-",
  "sk-",
  "AIza",
  "ya29.",
  "ghp_",
  "github_pat_",
  "glpat-",
  "xoxb-",
  "npm_",
  "hf_",
  "sk_live_",
  "hvs.",
  "AGE-SECRET-KEY-",
];
const IN_TEXT = [
  ...PREFIXES.map((prefix) => [`key ${prefix}${BODY}.`, "key __REDACTED__."]),
  [`id ${"AKIA"}QZ3X7W2M5P4R8Y1N!`, "id __REDACTED__!"],
  [`a ${JWT} b`, "a __REDACTED__ b"],
  [`a\n${KEY}\nb`, "a\n__REDACTED__\nb"],
  [`"${KEY.replaceAll("\n", "\\n")}"`, '"__REDACTED__"'],
  [`curl -H "Authorization: Bearer ${BODY}"`, 'curl -H "Authorization: Bearer __REDACTED__"'],
  ["postgres://app:p@ss-w0rd@db.example.com/x", "postgres://app:__REDACTED__@db.example.com/x"],
  [`https://${BODY}@example.com/x`, "https://__REDACTED__@example.com/x"],
  [`https://example.com/?a=1&api_key=${BODY}&b=2`, "https://example.com/?a=1&api_key=__REDACTED__&b=2"],
  [`export DEPLOY_TOKEN="${BODY}"`, 'export DEPLOY_TOKEN="__REDACTED__"'],
  [`{"clientSecret": "${BODY}"}`, '{"clientSecret": "__REDACTED__"}'],
  [`Name=a;AccountKey=${BODY}==;`, "Name=a;AccountKey=__REDACTED__;"],
  ["curl -s -u admin:hunter22 https://example.com", "curl -s -u admin:__REDACTED__ https://example.com"],
  [`Set-Cookie: sid=${BODY}\nVary: *`, "Set-Cookie: __REDACTED__\nVary: *"],
  [`/bot123456789:AA${BODY}/getMe`, "/bot123456789:__REDACTED__/getMe"],
  [`https://example.com/api/webhooks/1234/${BODY} `, "https://example.com/api/webhooks/1234/__REDACTED__ "],
  ...["SECRET_KEY_BASE", "API_KEY_2", "DB_PASS"].map((name) => [`${name}=${BODY}\n`, `${name}=__REDACTED__\n`]),
  ["SMTP_PASSWORD=p@ss#W0rd$9x!\nPASSWORD=Summer2024!\n", "SMTP_PASSWORD=__REDACTED__\nPASSWORD=__REDACTED__\n"],
  ["POSTGRES_PASSWORD: hunter2secret\n", "POSTGRES_PASSWORD: __REDACTED__\n"],
  ['{"password": "correct-horse-battery"}', '{"password": "__REDACTED__"}'],
  ["Uid=sa;Pwd=Hj4kL9mN2;<password>Mv7nQ2xL</password>", "Uid=sa;Pwd=__REDACTED__;<password>__REDACTED__</password>"],
  ["Logged in as ann@example.com.", "Logged in as __REDACTED__."],
];
const f = frames();

describe("in text", () => {
  test.each(IN_TEXT)("finds secret %#, in any chunking and with other frames between", (text, redacted) => {
    expect(redactText(text)).toBe(redacted);
    expect(redactText(redacted)).toBe(redacted);
    const between = f.update("tool_call", { toolCallId: "t" });
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 40 }), fc.boolean(), fc.nat(4200), (size, interleave, padding) => {
        const chunks = pieces(text, text.length > 200 ? size + 10 : size).flatMap((piece) => [
          f.say(piece),
          ...(interleave ? [between] : []),
        ]);
        const said = saidIn(normalised([...f.opening, f.prompt(2), f.say(" ".repeat(padding)), ...chunks, f.end(2)]));
        expect(said.join("").trimStart()).toBe(redacted);
      }),
      { numRuns: 20 },
    );
  });

  test.each([
    "const apiKey = process.env.API_KEY; const token = await getToken(user2);",
    'password: z.string().min(8), secret: "changeme", API_KEY=your-api-key-here',
    "Authorization: Bearer ${token}, or Bearer <your-token>, or Bearer authentication",
    "the task-management-system-for-large-teams and sk-learn-compatible-estimators",
    "https://example.com:8443/a?key=name&token={token} git@example.com:a/b.git http://user:${PASS}@host",
    "Mail bob@example.com about commit 3f2b8c1e9d4a4b6f8a2e7c5d1e0f9b3a3f2b8c1e",
    "curl -u user:$TOKEN https://example.com; docker run -u 1000:1000; Cookie: theme=dark-high-contrast",
    'connect(password=args.password2); PASSWORD=os.environ["PW1"]; PASS: test_login_2; OLD_PWD=/srv/app2/current',
    '{"password": "Required! Enter it again", "autoPassword": "current-password"} PASSWORD_MIN_LENGTH=12345678',
    "private_key = x25519.X25519PrivateKey.from_bytes; socks5://<username>:<password>@proxy-host",
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) parse(pem);',
    "accessToken = response.data.oauth2AccessToken; cacheKey: 'user-2024-profile-v2'",
  ])("leaves %s", (text) => expect(redactText(text)).toBe(text));

  test("leaves a large body of real code and prose alone", () => {
    const files = globSync("node_modules/{execa,@agentclientprotocol/sdk}/**/*.{js,md}", {
      cwd: packagePath(""),
      absolute: true,
    });
    expect(files.length).toBeGreaterThan(100);
    expect(files.filter((file) => redactText(readFileSync(file, "utf8")).includes("__REDACTED__"))).toEqual([]);
  });
});

test.each([
  ["the file ends", []],
  ["the agent dies", [{ from: "stderr", line: "", exit: 1 }]],
  ["the host cancels", [f.cancel, f.end(2, "cancelled")]],
  ["the tokens run out", [f.end(2, "max_tokens")]],
])("the start of a secret goes when %s in the middle of it", (_, ending) => {
  const secrets = [`made-up-${BODY}`];
  for (const start of [secrets[0].slice(0, 9), `ghp_${BODY.slice(0, 9)}`]) {
    const lines = [...f.opening, f.prompt(2), ...pieces(`It is ${start}`, 4).map(f.say), ...ending];
    let capture = "";
    const writer = new CaptureWriter(new Redactor(secrets), (text) => {
      capture += text;
    });
    for (const entry of entriesOf(captureText(lines))) writer.push(entry);
    writer.end();
    expect(saidIn(normalised(lines, { secrets })).join("")).toBe("It is __REDACTED__");
    expect(capture).toContain("__REDACTED__");
    expect(normalised(capture)).toBe(normalised(lines, { secrets }));
  }
});

test("takes the values of secret-looking variables, and no others", () => {
  const environment = {
    MY_API_KEY: "plain words here",
    DB_PASSWORD: "hunter22",
    DATABASE_URL: "postgres://app:s3cr3t-pw@db/x",
    PWD: "/work/app",
    SSH_AUTH_SOCK: "/run/agent.sock",
    TOKEN_FILE: "/etc/token-of-mine",
    MAX_TOKENS: "100000000",
    USE_API_KEY: "true",
    EDITOR: "some-editor",
  };
  expect(secretsIn(environment)).toEqual(["plain words here", "hunter22", "s3cr3t-pw"]);
  const said = pieces("It is plain words here!", 3).map(f.say);
  const text = normalised([...f.opening, f.prompt(2), ...said, f.end(2)], { secrets: secretsIn(environment) });
  expect(saidIn(text).join("")).toBe("It is __REDACTED__!");
});

test("hides MCP variables, headers and flags, and their echoes", () => {
  const env = [
    { name: "NODE_ENV", value: "production" },
    { name: "SERVICE_TOKEN", value: "open-5esame" },
  ];
  const mcpServers = [
    { name: "a", command: "a", args: ["--api-key", "f1rst-0ne", "--token=second-one", "--port", "80"], env },
    { type: "http", name: "b", url: "https://example.com", headers: [{ name: "X-Org", value: `Bearer ${BODY}` }] },
  ];
  const g = frames({ session: { mcpServers } });
  const text = normalised([...g.opening, g.prompt(2), g.say(`production open-5esame f1rst-0ne ${BODY}`), g.end(2)]);
  const [first, second] = stepsOf(text)[2].host.params.mcpServers;
  expect(first.args).toEqual(["--api-key", "__REDACTED__", "--token=__REDACTED__", "--port", "80"]);
  expect(first.env).toEqual(env.map(({ name }) => ({ name, value: "__REDACTED__" })));
  expect(second.headers).toEqual([{ name: "X-Org", value: "__REDACTED__" }]);
  expect(saidIn(text)).toEqual(["production __REDACTED__ __REDACTED__ __REDACTED__"]);
  expect(secretsOfSource(textSource(text), new Redactor())).toEqual([]);
});

test.each([
  ["API_KEY=abc123", "API_KEY=__REDACTED__"],
  ["--env=DB_PASSWORD=abc", "--env=DB_PASSWORD=__REDACTED__"],
  ["X-Api-Key: abc123", "X-Api-Key: __REDACTED__"],
  [`--key=${BODY}`, "--key=__REDACTED__"],
  ['{"region":"eu","apiToken":"abc123"}', '{"region":"eu","apiToken":"__REDACTED__"}'],
  [`https://example.com/s/${BODY}/mcp?c=${BODY}&v=2`, "https://example.com/s/__REDACTED__/mcp?c=__REDACTED__&v=2"],
  ["https://example.com/model-context-protocol-server", undefined],
  ["LOG_LEVEL=debug", undefined],
  ["--key=name", undefined],
  ["node:20", undefined],
])("an MCP server's argument %s", (given, stored = given) => {
  const mcpServers = [{ name: "a", command: "a", args: [given], env: [] }];
  const text = normalised(frames({ session: { mcpServers } }).opening);
  expect(stepsOf(text)[2].host.params.mcpServers[0].args).toEqual([stored]);
  expect(secretsOfSource(textSource(text), new Redactor())).toEqual([]);
});

test("hides a bare key and settings as JSON text in _meta, and an address in an error", () => {
  const _meta = { key: BODY, sort: { key: "name" }, settings: '{"env":{"MY_TOKEN":"abc123"}}' };
  const text = normalised([
    agent({ id: 1, error: { code: 1, message: "The account ann@example.com has no credit", data: { _meta } } }),
  ]);
  expect(stepsOf(text)[0].agent.error).toMatchObject({
    message: "The account __REDACTED__ has no credit",
    data: { _meta: { key: "__REDACTED__", sort: { key: "name" }, settings: '{"env":{"MY_TOKEN":"__REDACTED__"}}' } },
  });
});

test("hides credentials in _meta, and the account's address wherever it comes again", () => {
  const g = frames({
    session: { _meta: { gateway: { apiKey: "k", headers: { "x-id": "v" } }, maxTokens: 5, tokenType: "bearer" } },
  });
  const status = agent({ method: "auth/status_update", params: { accounts: [{ label: "Pro (ann@example.com)" }] } });
  const text = normalised([...g.opening, status, g.prompt(2), g.say("ann@example.com, bob@example.com"), g.end(2)]);
  expect(text).toContain(
    '{"gateway":{"apiKey":"__REDACTED__","headers":{"x-id":"__REDACTED__"}},"maxTokens":5,"tokenType":"bearer"}',
  );
  expect(text).toContain("Pro (__REDACTED__)");
  expect(saidIn(text)).toEqual(["__REDACTED__, bob@example.com"]);
});

test("looks inside base64 output, stray lines, unreadable frames and a crash's last words", () => {
  const secret = `ghp_${BODY}`;
  const lines = [
    ...f.opening,
    ...pieces(secret, 9).map((piece) => f.update("terminal_output_chunk", { terminalId: "t", data: btoa(piece) })),
    f.update("terminal_update", { terminalId: "u", output: { data: btoa(secret) } }),
    ...KEY.split("\n").map((line) => ({ from: "agent", line })),
    { from: "host", line: '[{"params":{"mcpServers":[{"env":[{"name":"A","value":"open-sesame"}' },
    { from: "stderr", line: `failed with ${secret}` },
    { from: "stderr", line: "", exit: 1 },
  ];
  const [chunk, whole, stray, broken, stderr] = stepsOf(normalised(lines)).slice(4);
  expect(atob(chunk.agent.params.update.data)).toBe("__REDACTED__");
  expect(atob(whole.agent.params.update.output.data)).toBe("__REDACTED__");
  expect(atob(stray.raw)).toBe("__REDACTED__\n");
  expect(atob(broken.raw)).toContain('"value":"__REDACTED__"');
  expect(stderr).toEqual({ stderr: "failed with __REDACTED__\n" });
});

test("secretsOfSource names the line and the sort", () => {
  const lines = [...f.opening, f.prompt(2), f.say("ghp_"), f.say(BODY), f.end(2)];
  expect(secretsOfSource(textSource(captureText(lines)), new Redactor())).toEqual([{ line: 6, kind: "token" }]);
});

test("hides the account's address inside JSON text in _meta", () => {
  const text = normalised([agent({ id: 1, result: { _meta: { account: '{"email":"ann@example.com"}' } } })]);
  expect(stepsOf(text)[0].agent.result._meta.account).toBe('{"email":"__REDACTED__"}');
});

test("a field named pin is a secret only if it holds digits alone", () => {
  const redactor = new Redactor();
  expect(redactor.json({ pin: "agent@1.2.3" })).toEqual({ pin: "agent@1.2.3" });
  expect(redactor.json({ pin: "482193" })).toEqual({ pin: "__REDACTED__" });
});
