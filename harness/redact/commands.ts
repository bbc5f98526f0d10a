import type { Span } from "../wire/spans.ts";
import type { Reader, Value } from "./reader.ts";
import { isSecretValue } from "./values.ts";

/** A place where a password stands with no name of its own. */
export interface PasswordPosition {
  triggers: string[];
  /** Tried at a trigger. It ends where the password starts, or holds it as the group `secret`. */
  lead: RegExp;
  /** It counts only while more text may follow. */
  isBegun?: boolean;
}

const raw = String.raw;
const STRING = raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')`;

function position(triggers: string, lead: string): PasswordPosition {
  return { triggers: triggers.split(","), lead: new RegExp(lead, "yd") };
}

/** The arguments of one command, perhaps on several lines. They end where the next search for it would start. */
function argumentsOf(programs: string): string {
  return raw`(?:(?!(?<![A-Za-z\d])(?:${programs.replaceAll(",", "|")}))[^\n|;]|\\\r?\n|\n(?= +-)){0,400}?`;
}

/** `programs` take a password after `flag`. */
function option(programs: string, flag: string): PasswordPosition {
  return position(programs, raw`(?<![A-Za-z\d])\w+${argumentsOf(programs)}\s${flag}`);
}

export const positions = (): PasswordPosition[] => [
  option("mysql,mariadb,7z ,7za ,unrar ", "-p(?=\\S)"),
  option("sshpass,mongo,cqlsh,twine ,rabbitmqadmin", "-p ?(?!\\s)"),
  option("redis-cli,valkey-cli", "-a "),
  option("sqlcmd,bcp ,mosquitto_,ipmitool", "-P ?"),
  position("zip ", raw`zip (?:-\w+ )*-P `),
  option("ldapsearch,ldapadd,ldapmodify,ldapwhoami,ldappasswd,add-generic-password", "-w "),
  option("smbclient,rpcclient", raw`-U ?["']?[^\s%]{1,100}%`),
  option("openssl ", raw`(?:-k |-pass(?:in|out|word)? ["']?pass:)`),
  option("ssh-keygen", "-[NP] "),
  option(
    "curl ,wget ,http ,https ,lftp ",
    raw`(?:-[a-zA-Z]{0,4}u|--user|--proxy-user|-a|--auth)[ =]?["']?[^\s:,"']{0,100}[:,](?!//)`,
  ),
  position(
    " login ",
    raw`(?<=\b(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf|nerdctl|crane)) login${argumentsOf(" login ")}\s-p[ =]?`,
  ),
  position("vault login,vault operator unseal", raw`vault (?:login|operator unseal) (?!-)`),
  position("cargo login ", "cargo login (?!-)"),
  position("snmp-server ", "snmp-server community "),
  position("SETUSER ", raw`SETUSER [^\n>]{1,100}>`),
  position("secret set ", raw`secret set${argumentsOf("secret set ")}\s(?:--value|--body|-b)[ =]`),
  position("SET PASSWORD ", raw`SET PASSWORD (?:FOR \S+ )?= ?(?:PASSWORD\()?`),
  position(
    "jwt.sign(,jwt.verify(,jwt.encode(,jwt.decode(,createHmac(",
    raw`[\w.]+\((?:${STRING}|[\w.]{1,40}|\{[^{}]{0,200}\}), ?(?=["'])`,
  ),
  position("htpasswd ", raw`htpasswd (?=[^\n]{0,20}-\w*b)(?:-\w+ )*(?:(?=\S*[./])\S+ )?\S+ `),
  position("rabbitmqctl ", raw`rabbitmqctl (?:add_user|change_password) \S+ `),
  position("net user ", raw`net user \S+ (?!/)`),
  position("sqlplus ,oracle:thin:", raw`(?:sqlplus (?:-\w+ )*|oracle:thin:)\w+/(?<secret>[^\s@]{1,200})`),
  position("ConvertTo-SecureString", raw`ConvertTo-SecureString (?:-\w+ )*(?=["'])`),
  position(
    "IDENTIFIED ,identified ",
    raw`\w+ (?:(?:WITH|with) \S+ )?(?:BY|AS|(?<=\b(?:user|grant|role) [^\n]{1,200})by(?= ["']| \S+;)) (?:PASSWORD )?`,
  ),
  position(
    "echo ,printf ",
    raw`\w+ (?:-n |["']%s["'] )?(?=\S{1,200} ?\| ?(?:sudo -S|[^\n|]{0,200}(?:--password-stdin|--with-token|passwd --stdin|secret (?:create|set))))`,
  ),
  position("echo ", raw`echo ["']?[\w.-]{1,40}:(?=\S{1,200} ?\| ?(?:sudo )?(?:chpasswd|base64))`),
  { ...position("echo ", raw`echo (?:-n )?(?=(?=\S{0,200}\d)\S{8,200} ?(?:\|[^\n]{0,200})?$)`), isBegun: true },
  position("@tcp(,@unix(", raw`(?<=\w:(?<secret>[^\s:"']{1,200}))@`),
  // A line of .pgpass.
  position(
    "432:,433:,543:,:*:",
    raw`(?<=(?:^|[\s"'])[\w.*-]{1,100}(?::\d{1,2})?)(?:\d{3}|:\*):[\w*-]{1,64}:[\w*.@-]{1,64}:(?=\S)`,
  ),
  // Calls that take a user and then a password.
  position(
    "Auth(,auth(,Credential(,Credentials(,login(,authenticate(,Authentication(,auth=(,auth = (",
    raw`[\w =]+\((?:${STRING}|[\w.]{1,40}), ?(?=["'])`,
  ),
  position(
    "getConnection(,new PDO(,mysqli(,mysqli_connect(",
    raw`[\w ]+\((?:${STRING}|[\w.$]{1,40}), ?(?:${STRING}|[\w.$]{1,40}), ?(?=["'])`,
  ),
];

function withoutSemicolon({ start, end, text, isQuoted }: Value): Span {
  return { start, end: !isQuoted && text.endsWith(";") ? end - 1 : end };
}

export function readPosition(reader: Reader, { lead, isBegun }: PasswordPosition, at: number): void {
  const found = reader.match(lead, at);
  if (!found || (isBegun && !reader.unfinished)) return;
  const from = at - reader.before(at).length;
  const after = at + found[0].length;
  const [start, end] = found.indices?.groups?.secret ?? [];
  const value =
    start === undefined || end === undefined ? withoutSemicolon(reader.value(after, after)) : { start, end };
  if (isSecretValue(reader.text.slice(value.start, value.end), "", "password", "setting")) {
    // A pipe further on may be what gave it away.
    reader.take("password in a command", value, from, Math.min(reader.lineEnd(value.end), value.end + 220));
  }
}
