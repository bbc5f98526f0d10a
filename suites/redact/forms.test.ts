import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { secretsOfSource } from "../../harness/recording/find-secrets.ts";
import { textSource } from "../../harness/recording/source.ts";
import { secretsIn } from "../../harness/redact/conversation.ts";
import { LiveText } from "../../harness/redact/live-text.ts";
import { Redactor } from "../../harness/redact/redactor.ts";
import { Bindings } from "../../harness/replay/player/bindings.ts";
import { frames, normalised, pieces, redactText, saidIn, stepsOf } from "../recording/support/frames.ts";

const HIDDEN = "__REDACTED__";
const f = frames();
/** Every secret here is made up. In a form, § stands for one. */
const filled = (form, value) => form.replaceAll("§", () => value);
const FORMS = [
  "DB_PASSWORD=§\nPORT=80",
  "export STRIPE_KEY='§' # live",
  "PGPASSWORD=§ psql -h db",
  'set "API_TOKEN=§"',
  "set -gx GH_TOKEN §",
  'setx OPENAI_API_KEY "§"',
  '$env:CLIENT_SECRET = "§"',
  '$p = ConvertTo-SecureString "§" -AsPlainText',
  "    12→SMTP_PASS=§",
  "./.env:3:API_KEY=§",
  "-API_SECRET=§\n+API_SECRET=§",
  "API_TOKEN ?= §",
  "PASSWORD=${DB_PASSWORD:-§}",
  "ENV NPM_TOKEN §\nRUN npm ci",
  "ARG DB_PASS=§",
  "docker run -e MYSQL_ROOT_PASSWORD=§ -d mysql",
  'Environment="DB_PASSWORD=§"',
  "db:\n  password: § # old\n  port: 1",
  "db:\n  password:\n    §\n  port: 1",
  "    - POSTGRES_PASSWORD=§",
  "db: {user: app, password: §}",
  "api_key: >-\n  §\nnext: 1",
  "api_keys:\n  - §\n  - §\nnext: 1",
  "- name: DB_PASSWORD\n  value: §\n- name: PORT\n  value: 80",
  "apiVersion: v1\ndata:\n  a.conf: §\nkind: Secret\nmetadata:\n  name: app",
  '{"kind": "Secret", "data": {"url": "§"}}',
  '[db]\npassword = """§"""',
  "[client]\npassword = §\n",
  "mail.smtp.password: §",
  "java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar",
  "requirepass §",
  "PrivateKey = §",
  'psk="§"',
  '{"user":"a","password":"§","b":1}',
  "{'api_key': '§'}",
  '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}',
  '{"value": "§", "name": "API_TOKEN"}',
  '"SecretAccessKey": "§",',
  "<password>§</password>",
  '<wsse:Password Type="text">§</wsse:Password>',
  "<secret><![CDATA[§]]></secret>",
  '<user name="a" password="§"/>',
  '<add key="ApiKey" value="§" />',
  '<string name="maps_api_key">§</string>',
  "<name>db.password</name>\n<value>§</value>",
  "<key>APIKey</key>\n\t<string>§</string>",
  'variable "db_password" {\n  type = string\n  default = "§"\n}',
  '  + password = "§" -> null',
  'private static final String API_KEY = "§";',
  'const TOKEN: &str = "§";',
  'var password string = "§"',
  'char password[] = "§";',
  '#define WIFI_PASSWORD "§"',
  'public string Secret { get; set; } = "§";',
  "'password' => '§',",
  'api_key <- "§"',
  'let key = Config { secret: String::from("§") };',
  "config['SECRET_KEY'] = b'§'",
  'const apiKey =\n  "§";',
  'ds.setPassword("§");',
  'props.put("db.password", "§");',
  'key = os.getenv("API_KEY", "§")',
  'const s = process.env.JWT_SECRET || "§";',
  'connect(host="h", password="§")',
  'requests.get(url, auth=("bob", "§"))',
  'new NetworkCredential("bob", "§")',
  'DriverManager.getConnection(url, "root", "§")',
  'if (password === "§") {',
  "tool --api-key § --verbose",
  "tool --client-secret=§",
  '["--password", "§"]',
  "Connect-Thing -Password §",
  "mysql -u root -p§ app",
  "sshpass -p '§' ssh a@b",
  "redis-cli -h cache -a § ping",
  "docker login -u bob -p § registry.example",
  "echo § | docker login --password-stdin",
  "curl -s \\\n  -u bob:§ https://example.com",
  "curl -H 'X-Api-Key: §' https://example.com",
  "curl -d 'user=a&password=§&b=1' https://example.com",
  "aws configure set aws_secret_access_key §",
  "npm config set //registry.example/:_authToken §",
  "gh secret set DEPLOY_TOKEN --body §",
  "kubectl create secret generic a --from-literal=password=§",
  "openssl pkcs12 -passout pass:§",
  "htpasswd -bc .htpasswd bob §",
  "CREATE USER 'a'@'%' IDENTIFIED BY '§';",
  "ALTER ROLE app WITH ENCRYPTED PASSWORD '§';",
  "UPDATE users SET password = '§' WHERE id = 1;",
  "INSERT INTO users (name, password) VALUES ('bob', '§');",
  "Server=db;User Id=sa;Password=§;Encrypt=true",
  "host=db user=app password=§ dbname=app",
  "jdbc:mysql://db/app?user=a&password=§&ssl=true",
  "app:§@tcp(db:3306)/app",
  "redis://:§@cache:6379",
  "machine example.com\n  login bob\n  password §",
  "db.example:5432:app:bob:§",
  "Authorization: Token §",
  "> PRIVATE-TOKEN: §\r\n",
  "proxy_set_header X-Api-Key §;",
  'headers: { Authorization: "Bearer §" }',
  "| Name | Value |\n|---|---|\n| API key | `§` |",
  "| user | password |\n|---|---|\n| ann | § |\n| bob | § |",
  " id | api_token\n----+----------\n  1 | §\n(1 row)",
  "-[ RECORD 1 ]--\nid       | 1\npassword | §",
  "user,password,role\nann,§,admin\nbob,§,guest",
  "user\tsecret\nann\t§",
  "NAME   TOKEN      AGE\nci     §   3d",
  "Key        Value\n---        -----\npassword   §",
  "The password is §.",
  "The admin password for staging is `§`, so use it.",
  "I set the API key to § and restarted.",
  "Log in with password § and change it.",
  "**Password:** §",
  "- **Access token**: `§`",
  "Your API key: §",
  "A temporary password is generated for root@localhost: §",
  "level=info msg=login token=§ user=bob",
  "User(name=bob, password=§)",
  "\x1b[32mpassword\x1b[0m: \x1b[1m§\x1b[0m",
];
/** Live text cannot wait for what a later line may say about this one. */
const VALUE_FIRST = /§.*kind: Secret/s;
const VALUES = ["Wq7rTz2Kp9Xv4Ln8", "b81f0c7e5a9d43e2a6c4", "Tr0ub4dor!x", "vKqZtRwXnHbLpYdS"];

describe.each(FORMS)("%j", (form) => {
  test("loses its value and nothing else, also inside JSON", () => {
    for (const value of VALUES) {
      let [text, expected] = [filled(form, value), filled(form, HIDDEN)];
      for (let depth = 0; depth < 3; depth++) {
        expect(redactText(text)).toBe(expected);
        expect(redactText(expected)).toBe(expected);
        [text, expected] = [text, expected].map((out) => JSON.stringify({ out, code: 0 }));
      }
    }
  });

  test("loses it however it is streamed", () => {
    for (const size of [1, 7]) {
      const said = pieces(filled(form, VALUES[0]), size).map(f.say);
      const recording = normalised([...f.opening, f.prompt(2), ...said, f.end(2)]);
      expect(saidIn(recording).join("")).toBe(filled(form, HIDDEN));
      expect(secretsOfSource(textSource(recording), new Redactor())).toEqual([]);
      const live = new LiveText(new Redactor());
      const shown = pieces(filled(form, VALUES[0]), size).map((piece) => live.push(piece));
      if (!VALUE_FIRST.test(form)) expect(shown.join("") + live.end()).toBe(filled(form, HIDDEN));
    }
  });
});

const CODE = [
  "const token = lexer.next();\nthis.password = password;\nself.api_key = api_key",
  "login({\n  user,\n  password: hashedPassword\n})",
  "def f(password: str, token: Optional[str] = None):\n    secret = load_secret(path)\n    password = form.password",
  "interface A { apiKey?: string; password: Password; token: Token | null }",
  "connect(user=user, password=password, token=tok)",
  'DB_PASSWORD=$DB_PASSWORD\nTOKEN="${CI_TOKEN}"\nSECRET=$(cat /run/secret)\nAPI_KEY=\nPASSWORD=%PASSWORD%',
  "password: ${{ secrets.DB_PASSWORD }}\ntoken: <your token>\napi_key: YOUR_API_KEY\nsecret: '********'",
  "password: !Ref DbPassword\nprivate_key: ./keys/id.pem\nid-token: write\npassword = var.db_password",
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password\n- name: A\n  value: other",
  'print("Password: " + password); prompt("Enter your password:"); label = { password: "Password" }',
  'fetch(url, { credentials: "include" }); const STORAGE_KEY = "app-state"; { token: "keyword" }',
  "The password is required, and the token is invalid. Pass the API key to authenticate.",
  "  --password PASSWORD   the password to use\n  --token <token>\nmysql -u root -p app\ntool --token --verbose",
  "| Option | Type |\n|---|---|\n| password | string |\n| token | The token to send |",
  "max_tokens: 40960000, nextPageToken: 'CiAKGjBpNDd2Nmp2', tokenType: 'Bearer', Unexpected token: identifier",
  "#define TOKEN_PRESENT 0x00000001UL\nenum {\n\tUSE_SECRET = 1<<3,\n};\n    secret = pair[:32]\n    a.password = password_ptr",
  "PWD=/home/ann\npasswd: files systemd\nPasswordAuthentication no\npassword: !vault |",
];

test.each(CODE)("leaves %j, however it is streamed", (text) => {
  expect(redactText(text)).toBe(text);
  expect(redactText(JSON.stringify(text))).toBe(JSON.stringify(text));
  for (const size of [3, 11, 16]) {
    const recording = normalised([...f.opening, f.prompt(2), ...pieces(text, size).map(f.say), f.end(2)]);
    expect(saidIn(recording).join("")).toBe(text);
  }
});

const [LOWER, DIGITS] = ["abcdefghijklmnopqrstuvwxyz", "0123456789"];
const ALPHANUMERIC = LOWER + LOWER.toUpperCase() + DIGITS;

test.each([
  ["hex", `${DIGITS}abcdef`],
  ["digits", DIGITS],
  ["lower case", LOWER],
  ["letters", LOWER + LOWER.toUpperCase()],
  ["alphanumeric", ALPHANUMERIC],
  ["base64", `${ALPHANUMERIC}+/`],
  ["base64url", `${ALPHANUMERIC}-_`],
  ["with symbols", `${ALPHANUMERIC}!@#$%^&*()-_=+[]{};:,.<>?/|~`],
  ["Django", `${LOWER}${DIGITS}!@#$%^&*(-_=+)`],
])("no random value leaks, in whole or in part: %s", (_, alphabet) => {
  const redactor = new Redactor();
  const forms = ["API_TOKEN=§\n", "SECRET_KEY = '§'\n", "  password: §\n", '{"apiKey": "§"}'];
  const leaks = [];
  let state = 1;
  const character = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return alphabet[Math.floor((state / 2 ** 32) * alphabet.length)];
  };
  for (const length of [8, 12, 16, 20, 32, 40, 64]) {
    for (let count = 0; count < 1000; count++) {
      const value = Array.from({ length }, character).join("");
      for (const text of count % 2 ? forms.slice(2) : forms.slice(0, 2)) {
        if (redactor.text(filled(text, value)) !== filled(text, HIDDEN)) leaks.push(filled(text, value));
      }
    }
  }
  expect(leaks).toEqual([]);
});

test.each(["<td>Password</td><td>§</td>", "API key:\n```\n§\n```", 'std::string secret{"§"};', "§ is the password"])(
  "a generated value goes from beside its name in any markup: %j",
  (form) => expect(redactText(filled(form, VALUES[0]))).toBe(filled(form, HIDDEN)),
);

test("a line number does not make a setting look like indented code", () => {
  expect(redactText("     3\tpassword = my_secret_word\n")).toBe(`     3\tpassword = ${HIDDEN}\n`);
});

test.each(["The password is §.", "tool --api-key § -v", "<key>password</key><string>§</string>", "| secret | § |"])(
  "a passphrase of plain words goes: %j",
  (form) => expect(redactText(filled(form, "walnut-ferry-lantern-otter"))).toBe(filled(form, HIDDEN)),
);

test("a long table loses every value, however it is streamed", () => {
  const table = `id,password\n${Array.from({ length: 900 }, (_, row) => `${row},§\n`).join("")}`;
  const recording = normalised([
    ...f.opening,
    f.prompt(2),
    ...pieces(filled(table, VALUES[0]), 30).map(f.say),
    f.end(2),
  ]);
  expect(saidIn(recording).join("")).toBe(filled(table, HIDDEN));
});

test("a second redaction changes nothing", () => {
  const part = fc.constantFrom(...FORMS, ...CODE, "\n", " ", '"', "\\", "=", ": ", "password", "§");
  fc.assert(
    fc.property(fc.array(part, { maxLength: 5 }), fc.constantFrom(...VALUES), (parts, value) => {
      const once = redactText(filled(parts.join(""), value));
      expect(redactText(once)).toBe(once);
    }),
    { numRuns: 500 },
  );
});

describe("base64", () => {
  const file = `PORT=80\nDB_PASSWORD=${VALUES[0]}\n`;

  test("in text goes whole if it holds a secret, also over several lines", () => {
    const wrapped = btoa(`${"# a comment\n".repeat(9)}${file}`).replace(/.{76}/g, "$&\n");
    expect(redactText(`a ${btoa(file)} b\n${wrapped}\n`)).toBe(`a ${HIDDEN} b\n${HIDDEN}\n`);
    expect(redactText(btoa("only some plain words in here"))).not.toContain(HIDDEN);
  });

  test("in a blob stays base64, and fits the blob that it was made from", () => {
    const resource = { uri: "file:///a/.env", blob: btoa(file) };
    const { blob } = new Redactor().json({ resource }).resource;
    expect(atob(blob)).toBe(`PORT=80\nDB_PASSWORD=${HIDDEN}\n`);
    expect(new Bindings().fits(blob, resource.blob)).toBe(true);
    expect(new Bindings().fits(blob, btoa(file.replace("80", "81")))).toBe(false);
  });
});

describe("a known value", () => {
  const known = `7/Gx'2&"p k<9\\q+$Zé=`;

  test.each([
    ["JSON", JSON.stringify(known).slice(1, -1)],
    ["JSON in JSON, with slashes", JSON.stringify(JSON.stringify(known).replace("/", "\\/")).slice(3, -3)],
    ["\\u", known.replace(/\W/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`)],
    ["a URL", encodeURIComponent(known)],
    ["a form", new URLSearchParams({ "": known }).toString().slice(1)],
    ["HTML", known.replace("&", "&amp;").replace("<", "&lt;").replace("'", "&#39;").replace('"', "&quot;")],
    ["a shell's word", known.replace(/[^\wé]/g, "\\$&")],
    ["a shell's quotes", known.replace("'", "'\\''")],
    ["base64", Buffer.from(`bob:${known}`).toString("base64")],
    ["colours", known.replace("Gx", "\x1b[31mGx\x1b[0m")],
  ])("is found in %s", (_, spelled) => expect(redactText(`a ${spelled} b`, [known])).toBe(`a ${HIDDEN} b`));

  test("is found while a tool's input grows through it", () => {
    const value = "9/Hd4mQx+Lt7Vb2Rk5";
    for (let length = 4; length <= value.length; length++) {
      const update = f.update("tool_call", {
        toolCallId: "t",
        rawInput: { command: `send ${value.slice(0, length)}` },
      });
      const steps = stepsOf(normalised([...f.opening, update], { secrets: [value] }));
      expect(steps.at(-1).agent.params.update.rawInput.command).toBe(`send ${HIDDEN}`);
    }
  });

  test("is learned from a file that a tool shows, unless it is a word", () => {
    const shown = f.update("tool_call", { toolCallId: "t", rawOutput: `A_SECRET=${VALUES[0]}\nB_SECRET=postgres\n` });
    const recording = normalised([...f.opening, f.prompt(2), shown, f.say(`${VALUES[0]} postgresql`), f.end(2)]);
    expect(recording).toContain(`B_SECRET=${HIDDEN}`);
    expect(saidIn(recording)).toEqual([`${HIDDEN} postgresql`]);
  });

  test("is one of many, which may start alike", () => {
    const rows = Array.from({ length: 20_000 }, (_, index) => ({ invite_token: `k7Qx2Zp9Lm4v${index}z` }));
    const redactor = new Redactor();
    expect(JSON.stringify(redactor.json({ rawOutput: rows }))).not.toContain("k7Qx");
    expect(redactor.text("a k7Qx2Zp9Lm4v19999z k7Qx2Zp9Lm4v7z b")).toBe(`a ${HIDDEN} ${HIDDEN} b`);
  });
});

test("a value that could be a word or a folder's name is not hunted", () => {
  for (const value of ["postgres", "password", "rabbitmq", "Administrator", "my-shop-site", "shop_2024", "changeme"]) {
    expect(secretsIn({ DB_PASSWORD: value, DB_URL: `postgres://app:${value}@db/app` })).toEqual([]);
  }
  expect(secretsIn({ DB_PASSWORD: "shop4you", PWD: "/srv/shop4you" })).toEqual([]);
  for (const value of [...VALUES, "xkqzvbrtwn", "correct-horse-battery-staple"]) {
    expect(secretsIn({ DB_PASSWORD: value })).toEqual([value]);
  }
});
