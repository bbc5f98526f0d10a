import { describe, expect, test } from "vitest";
import { PROMPT, playInProcess, RESET_AT } from "./support/play.ts";
import { playWrongly } from "./support/wrong-host.ts";

describe.each([1, 2])("a usage limit on v%i", (protocol) => {
  test.each(["usage-limit/structured", "usage-limit/in-words", "usage-limit/mid-turn"])(
    "%s ends the attempt with its reset time, and is not retried",
    async (name) => {
      const { outcome, verdict, of } = await playInProcess(name, protocol);
      expect(verdict.status).toBe("consumed");
      expect(outcome).toMatchObject({ outcome: "break", cause: "usage_limit", breaks: ["usage_limit"] });
      expect(Date.parse(outcome.resetAt)).toBe(Date.parse(RESET_AT));
      expect(of("error")).toMatchObject([{ class: "usage_limit", resetAt: outcome.resetAt }]);
      expect([of("prompt").length, of("replacement").length]).toEqual([1, 0]);
    },
  );

  test("throttling is waited out for as long as the agent says, in the same process", async () => {
    const { outcome, verdict, of, clock } = await playInProcess("usage-limit/throttled", protocol);
    expect(verdict.status).toBe("consumed");
    expect(of("error")).toMatchObject([{ class: "rate_limit", retryInMs: 20_000 }]);
    expect(new Date(clock.now()).toISOString()).toBe("2027-01-02T17:30:20.000Z");
    expect(of("session_start")).toHaveLength(1);
    expect(of("prompt").map(({ text }) => text)).toEqual([PROMPT, PROMPT]);
    expect(outcome.outcome).toBe("completed");
  });

  test("a host that retries it is caught", async () => {
    const { verdict } = await playWrongly("retries-every-error", "usage-limit/structured", protocol);
    expect(verdict).toMatchObject({ status: "mismatch", expected: null, received: { method: "session/prompt" } });
  });
});
