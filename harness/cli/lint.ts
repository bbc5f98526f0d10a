import { openConversation } from "../files/read.ts";
import { Linter } from "../protocol/lint.ts";
import { RULES } from "../protocol/rules/index.ts";
import { type FileFinding, findingsText } from "../report/findings.ts";
import { command, UsageError } from "./support/command.ts";

export default command({
  usage: ["lint FILE… [--strict] [--ignore ID] [--json]"],
  about: "Applies the protocol's rules to recordings or captures. Exits 1 if a MUST is broken.",
  examples: ["lint hello.acp.jsonl", "lint --strict --ignore extension.custom-field recordings/*.acp.jsonl"],
  options: {
    strict: { help: "Fail on warnings too" },
    ignore: { help: "Leave out a rule; repeat it for more", value: "ID", multiple: true },
    json: { help: "Print the findings as JSON" },
  },
  run({ options: { strict = false, ignore = [], json }, operands, argv }) {
    const files = [...operands, ...argv];
    if (files.length === 0) throw new UsageError("name a recording or a capture.");
    const unknown = ignore.find((id) => !RULES.some((rule) => rule.id === id));
    if (unknown) throw new UsageError(`there is no rule ${JSON.stringify(unknown)}. docs/rules.md lists them.`);

    const findings: FileFinding[] = [];
    let omitted = 0;
    for (const file of files) {
      const { header, entries } = openConversation(file);
      const linter = new Linter({ racing: header === undefined, ignore });
      for (const entry of entries) linter.push(entry);
      for (const finding of linter.end()) findings.push({ ...finding, file });
      omitted += linter.omitted;
    }
    console.log(json ? JSON.stringify({ findings, omitted }) : findingsText(findings, files.length, omitted));
    return findings.some(({ level }) => strict || level === "MUST") ? 1 : 0;
  },
});
