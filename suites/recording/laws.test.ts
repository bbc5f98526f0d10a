import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORMS } from "../../harness/recording/placeholders.ts";
import { corpus, hasCorpus } from "../support/index.ts";
import { conversation, runs, shapes } from "./support/conversations.ts";
import { normalised } from "./support/frames.ts";
import { converse, pairs, replayTo } from "./support/reacting.ts";

const RUNS = { numRuns: Number(process.env.FUZZ_RUNS ?? 500) };

test("a host that reacts to updates passes its own recording", () => {
  fc.assert(
    fc.property(pairs, (pair) => {
      const recording = normalised(converse(pair));
      const { status, message } = replayTo(pair, recording);
      expect(status, message).toBe("consumed");
      expect(normalised(recording)).toBe(recording);
    }),
    RUNS,
  );
});

test("runs that hold the same frames give the same bytes", () => {
  fc.assert(
    fc.property(shapes, runs, runs, (shape, first, second) => {
      const [a, b] = [first, second].map((run) => normalised(conversation(shape, run), { home: run.home }));
      expect(a).toBe(b);
      expect(a).not.toContain(FORMS.name(first.cwd));
    }),
    { numRuns: 300 },
  );
});

test("normalising a recording changes nothing", () => {
  fc.assert(
    fc.property(shapes, runs, (shape, run) => {
      const text = normalised(conversation(shape, run), { home: run.home });
      expect(normalised(text)).toBe(text);
    }),
    { numRuns: 300 },
  );
});

test("any JSON in any place is recorded, and reads back the same", () => {
  const keys = fc.constantFrom(
    "sessionId",
    "cwd",
    "update",
    "sessionUpdate",
    "content",
    "text",
    "_meta",
    "__proto__",
    "pid",
    "{{x}}",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom("agent_message_chunk", "usage_update", "{{cwd}}", "{{", "}}", "/a/b", "\ud800"),
      fc.array(fc.tuple(keys, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));
  const method = fc.constantFrom("session/update", "session/new", "session/prompt", "session/load", "session/cancel");
  const message = fc.record(
    { id: fc.nat(2), method, params: value, result: value, error: value },
    { requiredKeys: [] },
  );
  const line = fc.record({ from: fc.constantFrom("host", "agent"), line: message.map((m) => JSON.stringify(m)) });
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const text = normalised(lines);
      expect(normalised(text)).toBe(text);
    }),
    { numRuns: 500 },
  );
});

describe.skipIf(!hasCorpus)("captures of real adapters", () => {
  const captures = () =>
    readdirSync(corpus("captures"), { recursive: true })
      .filter((name) => name.includes("/"))
      .map((name) => [name, normalised(readFileSync(corpus("captures", name), "utf8"))]);

  test("repeated runs give the same bytes, and other runs do not", () => {
    const groups = new Map();
    for (const [name, text] of captures()) {
      expect(normalised(text), name).toBe(text);
      expect(text, name).not.toContain("/tmp/scratch");
      const scenario = name.replace(/\.run\d/, "");
      expect(groups.get(scenario) ?? text, name).toBe(text);
      groups.set(scenario, text);
    }
    expect(new Set(groups.values()).size).toBe(groups.size);
  });
});
