import { readdirSync, readFileSync } from "node:fs";

// The viewer and the validators are built in steps of their own, and carry code of these.
const GENERATED_FROM = ["node_modules/preact", "node_modules/ajv"];

/** The licence of each package that one of the bundled `files` comes from. */
export function licenceNotices(files) {
  const folders = files.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set([...folders, ...GENERATED_FROM])].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const texts = readdirSync(folder)
      .filter((file) => /^(?:licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  return `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
