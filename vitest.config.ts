import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    // Live suites download real adapters and hosts, install the packed package, or need a browser.
    include: [mode === "live" ? "suites/**/*.live.ts" : "suites/**/*.test.ts"],
    // Suites wait for messages, never for time; the deadline is only a backstop for a busy machine.
    testTimeout: mode === "live" ? 900_000 : 120_000,
    hookTimeout: 900_000,
    // A live suite keeps every core busy by itself.
    maxWorkers: mode === "live" ? 1 : "100%",
  },
  define: { TEST_BUILD: "true" },
}));
