import type { Entry } from "../wire/entry.ts";
import type { Side } from "../wire/message.ts";
import { Connection, type Frame } from "./connection.ts";
import { type Finding, specUrl } from "./finding.ts";
import { type Hooks, inVersion, type Judge, type Names, type Noise, type Rule, type Verdict } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { type Problem, problemsOf } from "./schema.ts";
import type { ProtocolVersion } from "./versions.ts";

export interface LintOptions {
  /** Also judge where racing notifications fall. A capture and a live run show that; a recording does not. */
  racing?: boolean;
  /** The ids of rules to leave out. */
  ignore?: readonly string[];
}

/** How many findings are kept of one rule for one side. The rest are only counted. */
const FINDINGS_PER_RULE = 100;

/** Applies the protocol's rules to a conversation, and returns the findings in the order of their lines. */
export function lint(entries: Iterable<Entry>, options?: LintOptions): Finding[] {
  const linter = new Linter(options);
  for (const entry of entries) linter.push(entry);
  return linter.end();
}

interface Watcher<Act> {
  rule: Rule;
  act: Act;
}

type Topic = "message" | "call" | "update" | "result" | "error" | "turnEnd";

/** Applies the rules as a conversation goes on. Its memory grows only with the number of ids. */
export class Linter {
  readonly connection: Connection = new Connection();
  /** The findings so far. */
  readonly findings: Finding[] = [];
  /** How many findings were left out, past the first hundred of their rule. */
  omitted = 0;
  readonly #judges: Record<Topic, Judges> = {
    message: new Judges(),
    call: new Judges(),
    update: new Judges(),
    result: new Judges(),
    error: new Judges(),
    turnEnd: new Judges(),
  };
  readonly #onProblems: Watcher<(problems: readonly Problem[], frame: Frame) => Verdict>[] = [];
  readonly #onNoise: Watcher<(noise: Noise) => Verdict>[] = [];
  readonly #onEnd: Watcher<(exited: boolean) => void>[] = [];
  readonly #linesByRule = new Map<string, Set<number>>();
  #masked = false;

  constructor({ racing = false, ignore = [] }: LintOptions = {}) {
    const { connection } = this;
    for (const rule of RULES) {
      if ((rule.racing && !racing) || ignore.includes(rule.id)) continue;
      const report = (blames: Side, line: number, message: string): void =>
        this.#report(rule, connection.version, blames, line, message);
      rule.watch(this.#hooksFor(rule), { connection, report });
    }
  }

  push(entry: Entry): void {
    if (entry.kind === "message") this.#take(this.connection.read(entry.from, entry.message, entry.line));
    else if (entry.kind === "exit" || entry.kind === "restart") this.#endProcess(true);
    else if (entry.kind === "noise") {
      for (const { rule, act } of this.#onNoise) {
        const verdict = act(entry);
        if (verdict) this.#report(rule, this.connection.version, entry.from, entry.line, verdict);
      }
    }
  }

  /** Judges what was left open, and returns all the findings in the order of their lines. */
  end(): Finding[] {
    this.#endProcess(false);
    return this.findings.sort((a, b) => a.line - b.line);
  }

  #take(frame: Frame): void {
    const { kind, method, message, update } = frame;
    const judges = this.#judges;
    this.#masked = false;
    const isPlainUpdate = update !== undefined && kind === "notification" && message.jsonrpc === "2.0";
    if (!isPlainUpdate) this.#ask(judges.message.of(), frame);
    const problems = problemsOf(frame);
    if (problems.length > 0)
      for (const { rule, act } of this.#onProblems) this.#blame(rule, frame, act(problems, frame));
    if (update) this.#ask(judges.update.of(frame.updateKind), frame);
    else if (kind === "request" || kind === "notification") this.#ask(judges.call.of(method), frame);
    else if (frame.request) this.#ask(judges[message.error === undefined ? "result" : "error"].of(method), frame);
    if (frame.ends.length > 0) this.#ask(judges.turnEnd.of(), frame);
    this.connection.apply(frame);
  }

  #ask(watchers: readonly Watcher<Judge>[], frame: Frame): void {
    for (const { rule, act } of watchers) {
      if (rule.only === undefined || rule.only === frame.version) this.#blame(rule, frame, act(frame));
    }
  }

  #blame(rule: Rule, frame: Frame, verdict: Verdict): void {
    if (!verdict || this.#masked) return;
    this.#masked = rule.masks === true;
    this.#report(rule, frame.version, frame.from, frame.line, verdict);
  }

  #endProcess(exited: boolean): void {
    for (const { act } of this.#onEnd) act(exited);
    if (exited) this.connection.restart();
  }

  #report(rule: Rule, version: ProtocolVersion, blames: Side, line: number, message: string): void {
    if ((rule.only ?? version) !== version) return;
    const key = `${rule.id} ${blames}`;
    const lines = this.#linesByRule.get(key) ?? new Set();
    if (lines.has(line)) return;
    if (lines.size >= FINDINGS_PER_RULE) {
      this.omitted++;
      return;
    }
    this.#linesByRule.set(key, lines.add(line));
    const spec = specUrl(inVersion(rule.spec, version), version);
    this.findings.push({ id: rule.id, level: inVersion(rule.level, version), blames, line, message, spec });
  }

  #hooksFor(rule: Rule): Hooks {
    const named = (topic: Topic) => (names: Names, act: Judge) => this.#judges[topic].add(names, { rule, act });
    return {
      message: (act) => named("message")([], act),
      call: named("call"),
      update: named("update"),
      result: named("result"),
      error: named("error"),
      turnEnd: (act) => named("turnEnd")([], act),
      noise: (act) => this.#onNoise.push({ rule, act }),
      end: (act) => this.#onEnd.push({ rule, act }),
      problems: (kind, judge) => {
        const act = (all: readonly Problem[], frame: Frame): Verdict => {
          const problems = all.filter((problem) => problem.kind === kind);
          return problems.length > 0 && judge(problems, frame);
        };
        this.#onProblems.push({ rule, act });
      },
    };
  }
}

/** The watchers of one topic, by method or update kind, so that a frame meets only the rules that concern it. */
class Judges {
  readonly #ofAll: Watcher<Judge>[] = [];
  readonly #byName = new Map<string | undefined, Watcher<Judge>[]>();

  add(names: Names, watcher: Watcher<Judge>): void {
    if (names.length === 0) for (const list of [this.#ofAll, ...this.#byName.values()]) list.push(watcher);
    for (const name of names) this.#byName.set(name, [...this.of(name), watcher]);
  }

  of(name?: string): readonly Watcher<Judge>[] {
    return this.#byName.get(name) ?? this.#ofAll;
  }
}
