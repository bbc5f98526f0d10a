/** The other tools' logs that `import` reads, each with a mark that its first lines carry. */
const MARKS = {
  t3code: /"type"\s*:\s*"(?:transcript_start|expect_outbound|emit_inbound)"/,
  zed: /"_direction"\s*:/,
  "acp-devtools": /"exportedAt"\s*:|"tool"\s*:\s*\{\s*"name"\s*:\s*"acp-devtools"/,
  jsonrpc: /^\{.*"jsonrpc"\s*:/,
};

export type ForeignFormat = keyof typeof MARKS;

/** Names the tool whose log starts with `opening`. */
export function foreignFormatOf(opening: string): ForeignFormat | undefined {
  return (Object.keys(MARKS) as ForeignFormat[]).find((format) => MARKS[format].test(opening));
}
