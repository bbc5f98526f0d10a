/** The longest line on the wire that is read. The longest seen from real agents are near 30 MB. */
export const MAX_WIRE_LINE_BYTES: number = 128 * 2 ** 20;

/** The longest line of a file, which may hold a wire line escaped or in base64. */
export const MAX_FILE_LINE_BYTES: number = 2 * MAX_WIRE_LINE_BYTES;

/** How deep arrays and objects may nest in one line. */
export const MAX_DEPTH = 500;

/** Whether `value`, parsed from `text`, nests past the limit. */
export function nestsTooDeep(value: unknown, text: string): boolean {
  return text.length > 2 * MAX_DEPTH && isDeeperThan(value, MAX_DEPTH);
}

function isDeeperThan(value: unknown, room: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (room === 0) return true;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (isDeeperThan(child, room - 1)) return true;
  }
  return false;
}
