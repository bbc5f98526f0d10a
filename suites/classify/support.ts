import { sampleTurn } from "../../harness/classify/laws/sample-turn.ts";
import { classify, dialectFor } from "../../harness/entries/dialect.ts";

export const NOW = "2027-01-02T17:30:00Z";

/** The result of one turn, under a row's name or a dialect. */
export function resultOf(turn, dialect = "generic", clock = { now: NOW }) {
  return classify(sampleTurn(turn), {
    dialect: typeof dialect === "string" ? dialectFor(dialect) : dialect,
    ...clock,
  })[0];
}

/** A break's cause, or else the outcome. */
export function endOf(turn, dialect) {
  const { outcome, cause } = resultOf(turn, dialect);
  return cause ?? outcome;
}

export function failing(message, more = {}) {
  return { error: { code: -32603, message, ...more } };
}
