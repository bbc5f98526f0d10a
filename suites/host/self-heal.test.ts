import { globSync } from "tinyglobby";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { API_ERROR, prompted, replaced, toolRun } from "../../scripts-agents/parts.ts";
import { builtText } from "../support/built-text.ts";
import { cli, ownCommand, packagePath } from "../support/index.ts";
import { PROMPT, play, playInProcess } from "./support/play.ts";
import { playWrongly } from "./support/wrong-host.ts";

const texts = (events) => events.map(({ text }) => text);
const MINUTE = 60_000;

describe.each([1, 2])("self-heal on v%i", (protocol) => {
  test("an API error: a break, a replacement, the same session, done", async () => {
    const { outcome, verdict, events, of } = await play("self-heal/api-error", protocol);
    expect(verdict.status).toBe("consumed");
    const { nativeSessionId } = events[0];
    expect(events).toMatchObject([
      { type: "session_start", resumed: false },
      { type: "prompt", text: PROMPT },
      { type: "error", class: "api", message: API_ERROR.message, retryInMs: 1000 },
      { type: "replacement", attempt: 1, cause: "api", nativeSessionId },
      { type: "session_start", resumed: true, nativeSessionId },
      { type: "prompt", text: PROMPT },
      { type: "text", text: "Done." },
      { type: "outcome", outcome: "completed", breaks: ["api"], nativeSessionId },
    ]);
    expect(of("outcome")).toEqual([outcome]);
  });

  test("once a tool has run, the prompt to continue is sent in place of the task", async () => {
    const { outcome, verdict, of } = await playInProcess("self-heal/after-tool", protocol, { continuePrompt: "Go on" });
    expect([verdict.status, outcome.outcome]).toEqual(["consumed", "completed"]);
    expect(texts(of("prompt"))).toEqual([PROMPT, "Go on"]);
  });

  test("a crash is reported with the end of the agent's log", async () => {
    const { outcome, verdict, of } = await play("self-heal/crash", protocol);
    expect([verdict.status, outcome.outcome]).toEqual(["consumed", "completed"]);
    expect(of("error")).toMatchObject([{ class: "crash", message: "The agent exited with code 1.\nout of memory" }]);
  });

  test("a turn that is cancelled for its silence is stalled, and five minutes are no stall", async () => {
    const onEvent = (event, { clock }) => event.text === "Start" && clock.advance(10 * MINUTE);
    const { outcome, verdict, of } = await playInProcess("self-heal/stall", protocol, { onEvent });
    expect([verdict.status, outcome.outcome]).toEqual(["consumed", "completed"]);
    expect(of("error")).toMatchObject([{ class: "stalled", message: "The agent said nothing within 600 s." }]);

    const patient = await playInProcess("hello", protocol, {
      onEvent: (event, { clock }) => event.type === "text" && clock.advance(5.5 * MINUTE),
    });
    expect(patient.outcome).toMatchObject({ outcome: "completed", breaks: [] });
  });

  test("it gives up after three attempts, each after a longer wait", async () => {
    const { outcome, verdict, of } = await playInProcess("self-heal/lasting", protocol);
    expect(verdict.status).toBe("consumed");
    expect(of("error").map(({ retryInMs }) => retryInMs)).toEqual([1000, 2000, 4000, undefined]);
    expect(outcome).toMatchObject({ outcome: "break", cause: "api", breaks: ["api", "api", "api", "api"] });
  });

  test("a lost session in which nothing was done is replaced by a new one", async () => {
    const { outcome, verdict, of } = await playInProcess("self-heal/lost-session", protocol);
    expect([verdict.status, outcome.outcome]).toEqual(["consumed", "completed"]);
    expect(outcome.nativeSessionId).toBe(of("session_start")[1].nativeSessionId);
    expect(texts(of("prompt"))).toEqual([PROMPT, PROMPT]);
  });

  test("a lost session in which tools ran stops the host, which says so", async () => {
    const { outcome, verdict, of } = await playInProcess("self-heal/lost-work", protocol);
    expect([verdict.status, outcome.outcome]).toEqual(["consumed", "break"]);
    expect(of("prompt")).toHaveLength(1);
    expect(outcome.message).toContain("Tools have run and the session cannot be resumed");
  });

  test("a host that heals into a new session is caught", async () => {
    const { verdict } = await playWrongly("heals-in-new-session", "self-heal/api-error", protocol);
    expect(verdict).toMatchObject({
      status: "mismatch",
      expected: { method: "session/resume" },
      received: { method: "session/new" },
    });
  });
});

test.each([
  ["a call that was still pending may have run", (s) => s.toolCall({ title: "Deploy" }), "deny", "Go on"],
  [
    "a call that was allowed may have run",
    (s) => s.toolCall({ title: "Deploy" }).permission("allow"),
    "allow",
    "Go on",
  ],
  ["a file that was written is work", (s) => s.writeFile("{{cwd}}/a.txt", "A"), "allow", "Go on"],
  ...Object.entries({
    "was running when it asked": (s) => s.toolUpdate({ status: "in_progress" }).permission("deny"),
    "had output when it asked": (s) => s.toolUpdate({ rawOutput: "step 1" }).permission("deny"),
    "went on after a no": (s) => s.permission("deny").toolUpdate({ status: "in_progress" }),
  }).map(([name, act]) => [
    `a call that ${name} has run`,
    (s) => act(s.toolCall({ title: "Deploy" })).toolUpdate({ status: "failed" }),
    "deny",
    "Go on",
  ]),
  [
    "a subagent's call is work",
    (s) =>
      s.notify("session/update", {
        sessionId: "helper",
        update: { sessionUpdate: "tool_call", toolCallId: "c1", title: "Deploy", status: "completed" },
      }),
    "deny",
    "Go on",
  ],
  [
    "a call that was denied has not run",
    (s) => s.toolCall({ title: "Deploy" }).permission("deny").toolUpdate({ status: "failed" }),
    "deny",
    PROMPT,
  ],
])("%s", async (_name, act, answer, second) => {
  const write = (s) =>
    replaced(act(prompted(s)).failTurn(API_ERROR))
      .prompt(second)
      .say("Done")
      .endTurn();
  const { verdict } = await playInProcess(write, 1, { continuePrompt: "Go on", ask: () => answer });
  expect(verdict.status).toBe("consumed");
});

test("the outcome lists what was done, and not what was refused", async () => {
  const write = (s) =>
    prompted(s)
      .toolCall({ title: "Drop the table" })
      .permission("deny")
      .toolUpdate({ status: "failed" })
      .toolCall({ title: "Edit", kind: "edit", status: "in_progress", locations: [{ path: "{{cwd}}/a.txt" }] })
      .writeFile("{{cwd}}/a.txt", "A")
      .failTurn(API_ERROR);
  const { outcome, cwd } = await playInProcess(write, 1, { heal: 0, files: "write" });
  const paths = [`${cwd}/a.txt`];
  expect(outcome.done).toEqual([
    { title: "Edit", kind: "edit", status: "in_progress", paths },
    { title: `Write ${paths[0]}`, kind: "edit", status: "completed", paths },
  ]);
});

test("an agent that cannot resume is not even started again once tools have run", async () => {
  const write = (s) => toolRun(s.initialize({ capabilities: {} }).newSession().prompt()).failTurn(API_ERROR);
  const { outcome, verdict, of } = await playInProcess(write);
  expect([verdict.status, outcome.cause]).toEqual(["consumed", "api"]);
  expect(of("replacement")).toEqual([]);
  expect(outcome.message).toContain("work is never done twice");
});

test("a second prompt never goes to a new session that lacks the first", async () => {
  const write = (s) =>
    s.initialize({ capabilities: {} }).newSession().prompt().say("One").endTurn().prompt().failTurn(API_ERROR);
  const { outcome, verdict } = await playInProcess(write, 1, { prompts: ["First", "Second"] });
  expect(verdict.status).toBe("consumed");
  expect(outcome.message).toContain("a new one would lack the earlier turns");
});

test("a running tool is no stall", async () => {
  const onEvent = (event, { clock }) => event.status === "pending" && clock.advance(180 * MINUTE);
  const { outcome } = await playInProcess((s) => toolRun(prompted(s)).endTurn(), 1, { onEvent });
  expect(outcome).toMatchObject({ outcome: "completed", breaks: [] });
});

test("a cancel during the back-off starts no replacement", async () => {
  const onEvent = (event, { host }) => event.type === "error" && host.cancel();
  const { outcome, of } = await playInProcess("self-heal/api-error", 1, { onEvent });
  expect(outcome.outcome).toBe("cancelled");
  expect(of("replacement")).toEqual([]);
});

describe("ACP_REPLAY_FAULT=api_error", () => {
  test("breaks the first attempt in a test build", async () => {
    vi.stubEnv("ACP_REPLAY_FAULT", "api_error");
    onTestFinished(() => vi.unstubAllEnvs());
    const { outcome, verdict } = await play((s) =>
      replaced(prompted(s).say("A").endTurn()).prompt().say("B").endTurn(),
    );
    expect(verdict.status).toBe("consumed");
    expect(outcome).toMatchObject({ outcome: "completed", breaks: ["api"] });
  });

  test("does nothing in the build that is packed", async () => {
    const env = { ACP_REPLAY_FAULT: "api_error" };
    const { stdout, exitCode } = await cli(["run", "--json", "-p", "Hi", "--", ...ownCommand("agent", "hello")], {
      env,
    });
    expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ outcome: "completed", breaks: [] });
    expect(exitCode).toBe(0);
    const built = globSync("{bin,lib}/*.{js,mjs,cjs}", { cwd: packagePath("dist") }).map(builtText);
    const holding = (text) => built.filter((code) => code.includes(text));
    // The host is in the command and in the library, and the switch is in neither.
    expect(holding("do not repeat work").length).toBeGreaterThan(1);
    expect(holding("ACP_REPLAY_FAULT")).toEqual([]);
  });
});
