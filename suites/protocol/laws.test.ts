import * as fc from "fast-check";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { openConversation } from "../../harness/files/read.ts";
import { lint } from "../../harness/protocol/lint.ts";
import { corpus, hasCorpus } from "../support/index.ts";
import { FORM_CASES } from "./cases/form.ts";
import { ORDER_CASES } from "./cases/order.ts";
import { normalised } from "./normalised.ts";
import { agent, entriesOf, phrases, restart, update } from "./talk.ts";

const idsOf = (entries) => [...new Set(lint(entries).map(({ id }) => id))].sort();

const RACERS = [
  update("available_commands_update", { availableCommands: [{ name: "init", description: "Start" }] }),
  update("session_info_update", { title: "A title" }),
  update("usage_update", { used: 1, size: 100 }),
  agent.tell("quota/status_update", { pools: [] }),
];

/** The steps of a rule's case, faulty or not. */
const conversations = fc
  .tuple(fc.constantFrom(...FORM_CASES, ...ORDER_CASES), fc.constantFrom(1, 2), fc.boolean())
  .map(([[, , , build, only], version, bad]) => [build(phrases(only ?? version), bad)].flat(Infinity).filter(Boolean));

test("normalising keeps the set of finding ids, wherever racing frames fall", () => {
  const racers = fc.array(fc.tuple(fc.constantFrom(...RACERS), fc.nat()), { maxLength: 4 });
  const property = fc.property(conversations, racers, (steps, inserted) => {
    // They race from the session's start until its process ends.
    const first = steps.findIndex(({ content }) => String(content).includes('"result":{"sessionId":"sess-1"')) + 1;
    const room = [...steps.slice(first), restart].findIndex(({ kind }) => kind) + 1;
    const raced = [...steps];
    for (const [racer, place] of first > 0 ? inserted : []) raced.splice(first + (place % room), 0, racer);
    expect(idsOf(normalised(entriesOf(raced)))).toEqual(idsOf(entriesOf(raced)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("no JSON in any place of a message makes a rule throw", () => {
  const placesIn = (value) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
      : [];
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom({ toString: 1, valueOf: 1 }, [null], "__proto__"),
  );
  const property = fc.property(conversations, fc.array(fc.tuple(fc.nat(), odd), { minLength: 1 }), (steps, changes) => {
    const entries = entriesOf(steps);
    const places = entries.flatMap(({ message }) => placesIn(message));
    for (const [place, value] of places.length > 0 ? changes : []) {
      const [owner, key] = places[place % places.length];
      owner[key] = value;
    }
    for (const { message } of lint(entries, { racing: true })) expect(message).toEqual(expect.any(String));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

describe.skipIf(!hasCorpus)("the outside corpus", () => {
  test("normalising keeps the set of finding ids of every capture", () => {
    const files = globSync("*/*.jsonl", { cwd: corpus("captures"), absolute: true });
    expect(files.length).toBeGreaterThan(100);
    for (const file of files) {
      const recording = normalised(openConversation(file, { exact: true }).entries);
      expect(idsOf(recording), file).toEqual(idsOf(openConversation(file).entries));
    }
  });
});
