// The least that a reader of recordings can do.
import { createReadStream } from "node:fs";

for (const file of process.argv.slice(2)) {
  let rest = "";
  for await (const text of createReadStream(file, "utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) JSON.parse(line);
  }
}
