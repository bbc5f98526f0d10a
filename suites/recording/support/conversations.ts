import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { agent, frames, host, pieces } from "./frames.ts";

const WORDS = ["cwd", "url", "home", "session", "localhost:50051", "{{mine}}", "2024-03-01T10:00:00Z", "日本語", "42"];
const RACERS = ["commands", "title", "usage", "quota"];

/** What a conversation says, apart from all that may differ between runs. */
export const shapes = fc.record({
  turns: fc.array(
    fc.record({
      words: fc.array(fc.constantFrom(...WORDS), { maxLength: 6 }),
      tool: fc.boolean(),
      setsMode: fc.boolean(),
      racers: fc.subarray(RACERS),
    }),
    { minLength: 1, maxLength: 3 },
  ),
  chunkSize: fc.constantFrom(1, 3, 7, 10_000),
});

const folder = fc
  .tuple(fc.constantFrom("/tmp/a b", "/srv/日本", "/x"), fc.nat(1e9))
  .map(([top, n]) => `${top}/folder${n}`);

/** All that may differ between runs. */
export const runs = fc.record({
  cwd: folder,
  home: fc.nat(1e6).map((n) => `/users/user${n}`),
  sessionId: fc.oneof(
    fc.uuid(),
    fc.nat().map((n) => `ses_${n}00000`),
  ),
  uuid: fc.uuid({ version: 4 }).map((uuid) => `ab${uuid.slice(2, -4)}cdef`),
  port: fc.integer({ min: 32_768, max: 60_999 }),
  clock: fc.integer({ min: 1.7e12, max: 1.9e12 }),
  ids: fc.constantFrom(
    (n) => n,
    (n) => `request-${n}`,
    (n) => 1000 - n,
  ),
  places: fc.array(fc.nat(), { minLength: 5, maxLength: 5 }),
  repeats: fc.boolean(),
});

/** The capture of one run. */
export function conversation({ turns, chunkSize }, { cwd, home, sessionId, uuid, port, clock, ids, places, repeats }) {
  const f = frames({ cwd, sessionId, id: ids });
  const values = { cwd, url: pathToFileURL(cwd).href, home, session: sessionId };
  return f.opening.concat(
    turns.flatMap(({ words, tool, setsMode, racers }, turn) => {
      const toolCallId = `call_${clock}_${turn}`;
      const _meta = {
        startedAt: new Date(clock).toISOString(),
        durationMs: port % 100,
        pid: port + turn,
        turnId: uuid,
      };
      const toolFrames = [
        f.update("tool_call", { toolCallId, title: `Read ${cwd}/a (${toolCallId}, ${uuid})`, _meta }),
        agent({
          id: ids(turn),
          method: "session/request_permission",
          params: { sessionId, toolCall: { toolCallId }, options: [] },
        }),
        host({ id: ids(turn), result: { outcome: { outcome: "cancelled" } } }),
      ];
      const text = words.map((word) => values[word] ?? word).join(" ");
      const lines = [...(tool ? toolFrames : []), ...pieces(text, chunkSize).map(f.say), f.end(turn + 2)];
      const racing = {
        commands: f.update("available_commands_update", {
          availableCommands: [{ name: `c${turn}`, description: home }],
        }),
        title: f.update("session_info_update", { title: `T${turn}`, updatedAt: new Date(clock).toISOString() }),
        usage: f.update("usage_update", { used: turn + 1, size: 100 }),
        quota: agent({ method: "quota/status_update", params: { pools: [] } }),
      };
      const copies = (line) => Array(repeats ? 2 : 1).fill(line);
      // A mode does not race: the host may act on it at any later frame.
      if (setsMode) lines.unshift(...copies(f.update("current_mode_update", { currentModeId: `m${turn}` })));
      for (const [index, racer] of racers.entries()) {
        lines.splice(places[index] % (lines.length + 1), 0, ...copies(racing[racer]));
      }
      return [f.prompt(turn + 2), ...lines];
    }),
  );
}
