import { describe, expect, test } from "vitest";
import { API_ERROR, replaced, withModes } from "../../scripts-agents/parts.ts";
import { playInProcess } from "./support/play.ts";
import { playWrongly } from "./support/wrong-host.ts";

describe.each([1, 2])("mode negotiation on v%i", (protocol) => {
  test.each([
    ["modes/only-modes", "autoEdit"],
    ["modes/option", "auto"],
    ["modes/first-option", "auto"],
  ])("%s gets the pick %s in the way that it offers", async (name, mode) => {
    const { outcome, verdict, of } = await playInProcess(name, protocol, { mode });
    expect(verdict.status).toBe("consumed");
    expect(of("session_start")).toMatchObject([{ protocol, mode: "default" }]);
    expect(of("mode")).toEqual([{ type: "mode", mode }]);
    expect(outcome.outcome).toBe("completed");
  });

  test.each([
    ["modes/not-offered", "yolo", 'The agent does not offer the mode "yolo". Pick one of: default, auto, plan.'],
    ["modes/not-applied", "auto", 'The mode "auto" did not apply: the agent says that it is in "default".'],
  ])("%s is an error before any prompt", async (name, mode, message) => {
    const { outcome, verdict, of } = await playInProcess(name, protocol, { mode });
    expect(verdict.status).toBe("consumed");
    expect(of("prompt")).toEqual([]);
    expect(of("error")).toEqual([{ type: "error", class: "invalid_request", message }]);
    expect(outcome).toMatchObject({ outcome: "break", cause: "invalid_request" });
  });

  test("the agent's own change is followed", async () => {
    const { verdict, of } = await playInProcess("modes/own-change", protocol, { mode: "autoEdit" });
    expect(verdict.status).toBe("consumed");
    expect(of("mode").map(({ mode }) => mode)).toEqual(["autoEdit", "plan"]);
  });

  test("the pick is applied after a resume", async () => {
    const { outcome, verdict } = await playInProcess("modes/after-resume", protocol, {
      mode: "auto",
      session: "earlier",
    });
    expect(verdict.status).toBe("consumed");
    expect(outcome).toMatchObject({ outcome: "completed", nativeSessionId: "earlier" });
  });

  test("the pick is applied again in a replacement", async () => {
    const { outcome, verdict, of } = await playInProcess("modes/after-replacement", protocol, { mode: "auto" });
    expect(verdict.status).toBe("consumed");
    expect(of("mode").map(({ mode }) => mode)).toEqual(["auto", "auto"]);
    expect(outcome).toMatchObject({ outcome: "completed", breaks: ["api"] });
  });

  test("a host that always sends the id `mode` is caught by the option permission-mode", async () => {
    const { verdict } = await playWrongly("fixed-mode-id", "modes/option", protocol, "auto");
    expect(verdict).toMatchObject({
      status: "mismatch",
      expected: { params: { configId: "permission-mode" } },
      received: { params: { configId: "mode" } },
    });
  });
});

test("a host that always sends the id `mode` is caught by an agent with only modes", async () => {
  const { verdict } = await playWrongly("fixed-mode-id", "modes/only-modes", 1, "autoEdit");
  expect(verdict).toMatchObject({
    status: "mismatch",
    expected: { method: "session/set_mode", params: { modeId: "autoEdit" } },
    received: { method: "session/set_config_option" },
  });
});

test("the pick is applied after a load, whose history is no part of the turn", async () => {
  const { verdict, text, of } = await playInProcess(
    (s) =>
      s
        .initialize({ capabilities: { loadSession: true } })
        .loadSession(withModes("default", "plan"), () => s.recall("Hi").say("Old answer"))
        .setMode("plan")
        .prompt()
        .say("New answer")
        .endTurn(),
    1,
    { mode: "plan", session: "earlier" },
  );
  expect(verdict.status).toBe("consumed");
  expect(of("history").map((event) => event.text)).toEqual(["Hi", "Old answer"]);
  expect(text).toBe("New answer");
});

test("the pick is applied after a resume that does not list the modes again", async () => {
  const { outcome, verdict } = await playInProcess(
    (s) => {
      s.initialize().newSession(withModes("default", "plan")).setMode("plan").prompt().failTurn(API_ERROR);
      replaced(s).setMode("plan").prompt().say("Done").endTurn();
    },
    1,
    { mode: "plan" },
  );
  expect([verdict.status, outcome.outcome]).toEqual(["consumed", "completed"]);
});

test("session/set_mode is never sent on v2, even to an agent that lists modes", async () => {
  const { outcome, verdict } = await playInProcess(
    (s) =>
      s
        .initialize()
        .expect("session/new", { cwd: "{{cwd}}", mcpServers: [] })
        .reply({ sessionId: "one", ...withModes("default", "plan") }),
    2,
    { mode: "plan" },
  );
  expect(verdict.status).toBe("consumed");
  expect(outcome.message).toBe('The agent does not offer the mode "plan". It offers no modes, so pick none.');
});
