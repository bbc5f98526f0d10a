import type { Kind } from "./placeholders.ts";

/** Text that changes between runs in a way that is particular to one agent. */
export interface VolatilePattern {
  /** A regular expression. Its first group, or else the whole match, is the part that changes. */
  pattern: string;
  as: Kind;
  /** The placeholder's form, such as `name` for the last segment of the working folder. */
  form?: string;
}

/** What the recorder needs of a catalogue row. */
export interface AgentFacts {
  /** The row's name. */
  name: string;
  /** What the agent calls itself in `initialize`. */
  agentNames: string[];
  volatile: VolatilePattern[];
}
