// With FIDELITY_CAPTURES=FOLDER each real run is kept there and used again, so that only the stand-in runs next time.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readText } from "../../harness/files/read.ts";
import { writeText } from "../../harness/files/write.ts";
import { channelPair } from "../../harness/live/channel.ts";
import { openChannel } from "../../harness/live/open-channel.ts";
import { Connection } from "../../harness/protocol/connection.ts";
import { diffRecordings } from "../../harness/recording/diff.ts";
import { isSetting, racingKindOf } from "../../harness/recording/racing.ts";
import { StandIn } from "../../harness/stand-in/stand-in.ts";
import { quiet } from "../../harness/vendor-run/patience.ts";
import { scenarioOf } from "../../harness/vendor-run/row-scenarios.ts";
import { noteOn } from "../../harness/vendor-run/scenarios.ts";
import { sealAdapter } from "../../harness/vendor-run/sealed-adapter.ts";
import { ADAPTERS } from "../../harness/vendors/adapters.ts";
import { AGENTS } from "../../harness/vendors/agents.ts";
import { dialectFor } from "../../harness/vendors/dialects.ts";
import { comparable } from "../../harness/verify/compare.ts";
import { sortedJson } from "../../harness/wire/json.ts";
import { visitAtRandom } from "./random-host.ts";

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const RANKS = ["outcomes", "capabilities", "modes", "errors"];

async function visitReal(row, seed) {
  const steps = [{ text: "No prompt has asked for this." }];
  const adapter = await sealAdapter(row, steps, { env: noteOn(row, "housekeeping").env });
  const { argv, cwd, home, model } = adapter;
  const channel = await openChannel(argv, { cwd });
  try {
    const entries = await visitAtRandom(channel, row, seed, {
      cwd,
      expectTurn(name, prompt) {
        const [first, ...rest] = scenarioOf(row, name).model;
        steps.push({ ...first, when: prompt }, ...rest);
        return first.hold && once(model, "hold");
      },
      rest: () => quiet(channel, { answerMs: 400, quietMs: 80 }),
    });
    return { entries: [...entries], cwd, home };
  } finally {
    await channel.close({ graceMs: 0 });
    await adapter.close();
  }
}

async function realRun(row, seed) {
  const folder = process.env.FIDELITY_CAPTURES;
  const file = folder && join(folder, `${row.name}-${seed}.json`);
  if (file && existsSync(file)) return JSON.parse(readText(file));
  const run = await visitReal(row, seed);
  if (file) writeText(file, JSON.stringify(run));
  return run;
}

/**
 * Leaves out each report of a mode or of options that says what the host knows already, or what the next response lists.
 * Adapters repeat these at no fixed moment, and a recording keeps neither their number nor their place.
 */
function withoutRestatements(entries) {
  const connection = new Connection();
  const told = new Map();
  const lastReports = new Map();
  const forestalling = new Set();
  const news = entries.filter((entry) => {
    const frame = connection.take(entry);
    const session = frame && (frame.session ?? connection.sessions.get(frame.body.sessionId));
    if (!session) return true;
    const now = { mode: session.currentModeId, config: sortedJson(session.configOptions) };
    if (frame.from === "agent" && frame.kind === "response") told.set(session, now);
    const last = lastReports.get(session);
    if (frame.kind === "response" && frame.body.configOptions && last?.config === now.config)
      if (last.entry.line > frame.request.line) forestalling.add(last.entry);
    const kind = racingKindOf(frame);
    if (!isSetting(kind)) return true;
    const before = told.get(session);
    told.set(session, { ...before, [kind]: now[kind] });
    if (before?.[kind] === now[kind]) return false;
    if (kind === "config") lastReports.set(session, { entry, config: now.config });
    return true;
  });
  return news.filter((entry) => !forestalling.has(entry));
}

test.for(SEEDS.flatMap((seed) => ADAPTERS.map((row) => [row.name, seed, row])))(
  "%s, seed %i: the stand-in has the real adapter's outcomes, capabilities, modes and errors",
  async ([name, seed, row]) => {
    const { entries, cwd, home } = await realRun(row, seed);
    const standIn = new StandIn(name, { effects: "allow" });
    const [ours, theirs] = channelPair();
    const served = standIn.serve(theirs);
    const played = await visitAtRandom(ours, row, seed, { cwd, rest: () => new Promise(setImmediate) });
    ours.output.end();
    await served;
    expect(standIn.verdict.status, standIn.verdict.message).toBe("consumed");

    const options = { agents: AGENTS, home, header: { masks: row.masks } };
    const [real, ourOwn] = [entries, played].map((side) =>
      comparable(withoutRestatements(side), name, dialectFor(name), options),
    );
    const { differences } = diffRecordings(real, ourOwn, ({ rank }) => RANKS.includes(rank));
    const told = differences.map(
      ({ rank, subject, path, before, after, beforeLine }) =>
        `${rank}: ${subject} ${path} (line ${beforeLine}): ${JSON.stringify(before)} → ${JSON.stringify(after)}`,
    );
    expect(told, told.map((line) => line.slice(0, 400)).join("\n")).toEqual([]);
  },
);
