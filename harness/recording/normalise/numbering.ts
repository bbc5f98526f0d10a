import { type PlaceholderKind, sampleNamed, splitText } from "../placeholders.ts";
import type { SourceLine } from "../source.ts";
import { isDistinctive } from "./run-values.ts";

/** What an earlier run left, for a recording that is being continued. */
export interface Earlier {
  /** The highest number of each kind in the file. */
  counts: ReadonlyMap<PlaceholderKind, number>;
  /** Whether `nameOf` knows the earlier runs' values at all. */
  knowsIds: boolean;
  /** The name that a value had in an earlier run. */
  nameOf(value: string): string | undefined;
}

/** Names values in the order in which they first appear: `session.1`, `session.2`. */
export class Numbering {
  /** By value. */
  readonly names: Map<string, string> = new Map();
  #counts: Map<PlaceholderKind, number>;
  readonly #earlier: Earlier | undefined;
  #tentative: Set<string> | undefined;
  /** How often a name that is to be taken back has been handed out. */
  tentativeUses = 0;

  constructor(earlier?: Earlier) {
    this.#earlier = earlier;
    this.#counts = new Map(earlier?.counts);
  }

  name(kind: PlaceholderKind, value: string): string {
    let name = this.names.get(value);
    if (name === undefined) {
      name = this.#earlierName(value) ?? this.#next(kind);
      this.keep(value, name);
    }
    if (this.#tentative?.has(value)) this.tentativeUses++;
    return name;
  }

  keep(value: string, name: string): void {
    this.names.set(value, name);
    this.#tentative?.add(value);
  }

  /** Runs `work`, and takes back the names that it gave. */
  tentatively<Result>(work: () => Result): Result {
    const counts = new Map(this.#counts);
    this.#tentative = new Set();
    const result = work();
    for (const value of this.#tentative) this.names.delete(value);
    this.#tentative = undefined;
    this.#counts = counts;
    return result;
  }

  /** Notes that the host reopens a session. If the earlier runs had only one, and its id is not known, this is it. */
  reopens(session: string): void {
    const isOnlyOne = this.#earlier?.knowsIds === false && this.#counts.get("session") === 1;
    const isOpen = isOnlyOne && !sampleNamed(session) && ![...this.names.values()].includes("session.1");
    if (isOpen) this.keep(numberingKey("session", session), "session.1");
  }

  #earlierName(value: string): string | undefined {
    if (!this.#earlier) return undefined;
    // When a replay is recorded, the values themselves tell their numbers.
    const sample = sampleNamed(value);
    return sample && sample.index <= (this.#earlier.counts.get(sample.kind) ?? 0)
      ? sample.name
      : this.#earlier.nameOf(value);
  }

  #next(kind: PlaceholderKind): string {
    const index = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, index);
    return `${kind}.${index}`;
  }
}

/** What a value is numbered under. Short values of different kinds are equal only by chance. */
export function numberingKey(kind: PlaceholderKind, value: string): string {
  // Agents do name a terminal after its tool call.
  return isDistinctive(value) ? value : `${kind === "terminal" ? "tool" : kind} ${value}`;
}

/** The highest number of each kind in the lines of a recording. */
export function countPlaceholders(lines: Iterable<SourceLine>): Map<PlaceholderKind, number> {
  const counts = new Map<PlaceholderKind, number>();
  for (const place of lines) {
    for (const piece of splitText(place.text, place)) {
      if (typeof piece !== "string") counts.set(piece.kind, Math.max(piece.index, counts.get(piece.kind) ?? 0));
    }
  }
  return counts;
}
