import * as fc from "fast-check";
import { expect, test } from "vitest";
import { escapeText } from "../../harness/recording/placeholders.ts";
import { textSource } from "../../harness/recording/source.ts";
import { conversation, runs, shapes } from "../recording/support/conversations.ts";
import { captureText, normalised } from "../recording/support/frames.ts";
import { readCapture } from "./driver.ts";
import { agentOf, driveInProcess, INITIALIZE, NEW_SESSION, prompt, start } from "./support.ts";

test("recording a replay gives back the same steps", async () => {
  const property = fc.asyncProperty(shapes, runs, async (shape, run) => {
    const capture = captureText(conversation(shape, run));
    const recording = normalised(capture, { home: run.home });
    const { replayed, verdict } = await driveInProcess(textSource(recording), readCapture(capture));
    expect(verdict.status).toBe("consumed");
    expect(normalised(replayed.map(({ from, line }) => ({ from, line })))).toBe(recording);
  });
  await fc.assert(property, { numRuns: 200 });
});

test("any chunks of text are sent as they were written", () => {
  const unit = fc.constantFrom(
    "a",
    "é",
    "🙂",
    "\ud800",
    "\u2028",
    "\n",
    '"',
    "\\",
    '"text":"',
    "{{",
    "cwd",
    "}}",
    "$&",
  );
  const property = fc.property(fc.array(fc.string({ unit })), (texts) => {
    const { send } = agentOf((s) =>
      start(s)
        .prompt()
        .say(...texts.map(escapeText)),
    );
    const updates = send(INITIALIZE, NEW_SESSION, prompt("Hi")).slice(2);
    expect(updates.map(({ params }) => params.update.content.text)).toEqual(texts);
  });
  fc.assert(property, { numRuns: 300 });
});
