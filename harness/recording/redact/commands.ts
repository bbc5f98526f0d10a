import type { Reader } from "./reader.ts";
import { isSecretValue } from "./values.ts";

/** A place where a password stands with no name of its own. */
export interface Position {
  cues: string[];
  /** Tried at a cue. It ends where the password starts, or holds it as the group `secret`. */
  lead: RegExp;
}

const raw = String.raw;
/** The arguments of one command, which may go on over several lines. */
const ARGUMENTS = raw`(?:[^\n|;&]|\\\r?\n){0,300}?`;
const STRING = raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')`;

function position(cues: string, lead: string): Position {
  return { cues: cues.split(","), lead: new RegExp(lead, "yd") };
}

/** `programs` take a password after `flag`. */
function option(programs: string, flag: string): Position {
  return position(programs, raw`(?<![A-Za-z\d])\w+${ARGUMENTS}\s${flag}`);
}

export const positions = (): Position[] => [
  option("mysql,mariadb,7z ,7za ,unrar ", "-p(?=\\S)"),
  option("sshpass,mongo,cqlsh,rabbitmqadmin", "-p ?(?!\\s)"),
  option("redis-cli,valkey-cli", "-a "),
  option("sqlcmd,bcp ,mosquitto_,zip ,ipmitool", "-P ?"),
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
    raw`(?<=\b(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf|nerdctl|crane)) login${ARGUMENTS}\s-p[ =]?`,
  ),
  position("vault login,vault operator unseal", raw`vault (?:login|operator unseal) (?!-)`),
  position("htpasswd ", raw`htpasswd (?=[^\n]{0,20}-\w*b)(?:-\w+ )*(?:(?=\S*[./])\S+ )?\S+ `),
  position("rabbitmqctl ", raw`rabbitmqctl (?:add_user|change_password) \S+ `),
  position("net user ", raw`net user \S+ (?!/)`),
  position("sqlplus ,oracle:thin:", raw`(?:sqlplus (?:-\w+ )*|oracle:thin:)\w+/(?<secret>[^\s@]{1,200})`),
  position("ConvertTo-SecureString", raw`ConvertTo-SecureString (?:-\w+ )*(?=["'])`),
  position("IDENTIFIED ,identified ", raw`\w+ (?:(?:WITH|with) \S+ )?(?:BY|AS|by(?= ["'])) (?:PASSWORD )?`),
  position(
    "echo ,printf ",
    raw`\w+ (?:-n |["']%s["'] )?(?=\S{1,200} ?\| ?(?:sudo -S|[^\n|]{0,200}(?:--password-stdin|--with-token|passwd --stdin|secret (?:create|set))))`,
  ),
  position("echo ", raw`echo ["']?[\w.-]{1,40}:(?=\S{1,200} ?\| ?(?:sudo )?(?:chpasswd|base64))`),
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

export function readPosition(reader: Reader, { lead }: Position, at: number): void {
  const found = reader.match(lead, at);
  const from = at - reader.before(at).length;
  if (!found) return;
  const after = at + found[0].length;
  const [start, end] = found.indices?.groups?.secret ?? [];
  const value = start === undefined || end === undefined ? reader.value(after, after) : { start, end };
  if (isSecretValue(reader.text.slice(value.start, value.end), "", "password", "setting")) {
    // A pipe further on may be what gave it away.
    reader.take("password in a command", value, from, Math.min(reader.lineEnd(value.end), value.end + 220));
  }
}
