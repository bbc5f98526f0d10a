import type { Route } from "../../dispatch/launch-facts.ts";

export const SUBSCRIPTION_GAP = "a subscription's login is a model key that only Claude Code's own command may hold";

/** Where each feature of Claude Code's plain command goes under ACP. An option is a path in `_meta.claudeCode.options`. */
export const CLAUDE_ROUTES: readonly Route[] = [
  {
    item: "charter",
    to: "option",
    how: "systemPrompt",
    takes: { task: "charter" },
    as: (append) => ({ type: "preset", preset: "claude_code", append }),
  },
  // `options.hooks` takes functions, which cannot cross the wire. Command hooks are settings.
  { item: "hooks", to: "option", how: "settings.hooks", takes: { feature: "hooks", shape: "object" } },
  { item: "deny list", to: "option", how: "settings.permissions.deny", takes: { feature: "deny", shape: "strings" } },
  {
    item: "plugins",
    to: "option",
    how: "plugins",
    takes: { feature: "plugins", shape: "paths" },
    as: (paths) => (paths as string[]).map((path) => ({ type: "local", path })),
  },
  {
    item: "managed settings",
    to: "option",
    how: "managedSettings",
    takes: { feature: "managed_settings", shape: "object" },
  },
  {
    item: "settingSources",
    to: "option",
    how: "settingSources",
    takes: { feature: "setting_sources", shape: "strings" },
  },
  { item: "subagents", to: "option", how: "agents", takes: { feature: "subagents", shape: "object" } },
  { item: "skills", to: "option", how: "skills", takes: { feature: "skills", shape: "strings" } },
  { item: "additionalDirectories", to: "option", how: "additionalDirectories", takes: { task: "additional_dirs" } },
  { item: "apiKeyHelper", to: "option", how: "settings.apiKeyHelper", takes: { task: "key_command" } },
  { item: "slash commands", to: "host", how: "sends the prompt as it is, and lists the commands in an event" },
  {
    item: "assigned session id",
    to: "host",
    how: "pairs it with nativeSessionId in session_start, because the adapter overwrites options.sessionId",
  },
  { item: "resume", to: "host", how: "sends session/resume with the nativeSessionId" },
  {
    item: "CLAUDE_CONFIG_DIR",
    to: "host",
    how: "makes the folder and sets the variable, which the adapter itself reads to find sessions",
    takes: { feature: "config_dir", shape: "path" },
    variable: "CLAUDE_CONFIG_DIR",
  },
  { item: "self-heal", to: "host", how: "replaces the adapter and resumes the session" },
  { item: "spillover", to: "host", how: "ends the attempt and dispatches the next account" },
  { item: "usage", to: "host", how: "emits usage events, and gives the turn's tokens in the outcome" },
  {
    item: "Bedrock",
    to: "host",
    how: "sets CLAUDE_CODE_USE_BEDROCK for the auth_kind bedrock, which signs with an AWS profile",
  },
  { item: "subscription OAuth", to: "legacy_only", how: SUBSCRIPTION_GAP },
  {
    item: "quota and identity",
    to: "legacy_only",
    how: "a plan's meters and the signed-in person belong to a subscription's login, and an API key has neither",
  },
  {
    item: "status line",
    to: "legacy_only",
    how: "it is drawn by the terminal interface, which does not run under ACP",
    takes: { feature: "status_line", shape: "any" },
  },
  {
    item: "shared tokens",
    to: "legacy_only",
    how: "a shared token travels in the environment, where an ACP agent may have no model key",
    takes: { feature: "shared_token", shape: "any" },
  },
  {
    item: "Windows git-bash",
    to: "legacy_only",
    how: "the ACP launch is untried on Windows, where the key self-check cannot run",
    takes: { feature: "git_bash", shape: "any" },
  },
];
