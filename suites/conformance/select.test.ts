import { expect, test } from "vitest";
import { select } from "../../harness/conformance/select.ts";

const CHECKS = [{ id: "a/one" }, { id: "a/slow", optIn: "slow" }, { id: "b/one" }, { id: "c/asked", optIn: "extra" }];

test.for([
  [{}, ["a/one", "b/one"]],
  [{ all: true, skip: ["b"] }, ["a/one", "a/slow", "c/asked"]],
  [{ only: ["a"] }, ["a/one"]],
  [{ only: ["a/"], all: true }, ["a/one", "a/slow"]],
  [{ only: ["one"] }, ["a/one", "b/one"]],
  [{ only: ["c", "a/s*"] }, ["a/slow", "c/asked"]],
])("%j selects %j", ([selection, ids]) => {
  expect(select(CHECKS, selection).map(({ id }) => id)).toEqual(ids);
});

test.for([{ only: ["on"] }, { only: ["a.one"] }, { skip: ["("] }, { skip: ["*"] }])("%j is an error", (selection) => {
  expect(() => select(CHECKS, selection)).toThrow(/no check/);
});
