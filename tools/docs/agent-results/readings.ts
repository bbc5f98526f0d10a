// What each failure amounts to, once its frames are read against the specification. Model-written.

const HIDDEN = "The specification has no stop reason for a failure, and a host takes `end_turn` for success.";
const SLEEPS =
  "It obeys a `Retry-After` of two hours and sends nothing meanwhile, so a host cannot tell the wait from a hang. No MUST forbids it.";

/** By adapter. `checks` are parted by spaces. */
export const READINGS: Record<string, { checks: string; reading: string }[]> = {
  codex: [
    {
      checks: "v1/api/rate-limit v1/api/server-error v1/api/long-wait",
      reading: `The API's error comes as agent text, followed by \`end_turn\`. ${HIDDEN} In v2 it reports an error.`,
    },
  ],
  gemini: [
    {
      checks: "v1/shutdown/mid-stream v1/shutdown/mid-tool",
      reading:
        "It goes on with its turn after stdin has closed, and 30 s later it still waits for the model. When idle, it exits. The specification lets the host terminate it, but a host that has crashed cannot.",
    },
  ],
  opencode: [
    {
      checks: "v1/tools/allowed v1/capabilities/none v1/capabilities/read-only v1/capabilities/all",
      reading:
        "After a write is allowed it calls `fs/write_text_file`, although the host did not offer that. The file-system page says MUST NOT.",
    },
    { checks: "v1/api/long-wait", reading: SLEEPS },
  ],
  qwen: [{ checks: "v1/api/long-wait", reading: SLEEPS }],
  pi: [
    {
      checks: "v1/init/handshake",
      reading:
        "It offers a terminal login to a host that did not set `auth.terminal`. The schema says that agents MUST advertise it only when the host did.",
    },
    {
      checks: "v1/concurrent/new-session",
      reading:
        "`session/new` closes every other session, and a prompt that was running there is never answered. The prompt-turn page says that the agent MUST respond.",
    },
    {
      checks: "v1/api/bad-key v1/api/rate-limit v1/api/server-error v1/api/long-wait",
      reading: `The turn ends with \`end_turn\` and no text. ${HIDDEN}`,
    },
  ],
};
