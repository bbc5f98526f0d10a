import * as fc from "fast-check";
import { expect, test } from "vitest";
import { textSource } from "../../harness/recording/source.ts";
import { conversation, runs, shapes } from "../recording/support/conversations.ts";
import { captureText, normalised } from "../recording/support/frames.ts";
import { readCapture } from "./driver.ts";
import { driveInProcess } from "./support.ts";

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
