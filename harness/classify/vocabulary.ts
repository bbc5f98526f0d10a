// A service's failure speaks of the service: of requests, keys and limits. An answer names the user's own things, such
// as a database or a lockfile. Those cannot be listed, but a service's words can, so any other noun is foreign.
import { type AcpDialect, patternsOf } from "./dialect.ts";
import { search } from "./patterns.ts";
import { ADVICE } from "./quotation.ts";
import { FAILURE } from "./voice.ts";

// Shorter words tell nothing, and neither do contractions or anything with a digit.
const WORD = /(?<![\w'])[a-z]{3,}(?![\w'])/g;
const NAMES_NO_THING = new RegExp(
  [
    // By its ending, it is a verb, an adverb, an adjective or a day.
    String.raw`\b[a-z]{3,}(?:ed|ly|[a-z]ive|ic|ous|less|wise|day)\b`,
    // By the words around it, it is a verb.
    String.raw`(?<=(?:\b(?:please|you|we|can|could|will|must|should|be)|n[o']t) )[a-z']+`,
    String.raw`(?<=(?:\b(?:is|are|by|keep)|'re) (?:\w{1,12}ly )?)[a-z]+ing\b`,
    String.raw`(?<=\bto )[a-z]+(?= (?:an?|the|this|your|more)\b)`,
    ADVICE.source,
  ].join("|"),
  "g",
);
const ENDING = /(?<=...)(?:ing|ed|es|ly|e|s)$/;
const STEM_LENGTH = 7;
// One odd word among two proves less than five among ten.
const BENEFIT_OF_DOUBT = 3;

const testsByDialect = new WeakMap<AcpDialect, (word: string) => boolean>();

/** About the share of the words in `prose` that name things which the dialect does not know. */
export function foreignShare(prose: string, dialect: AcpDialect): number {
  const words = prose.match(WORD);
  if (!words || !dialect.vocabulary?.length) return 0;
  const isKnown = testsByDialect.get(dialect) ?? knownWordTest(dialect);
  testsByDialect.set(dialect, isKnown);
  const nouns = prose.replace(NAMES_NO_THING, "").match(WORD) ?? [];
  return nouns.filter((noun) => !isKnown(noun)).length / (words.length + BENEFIT_OF_DOUBT);
}

/** A word is known if the vocabulary or a pattern spells it, or a sign matches it. */
function knownWordTest(dialect: AcpDialect): (word: string) => boolean {
  // A rule that concludes nothing is about a fault that any program may have, in words that answers are full of.
  const wording = dialect.wording?.filter(({ cause }) => cause !== "unknown") ?? [];
  const listed = [...(dialect.vocabulary ?? []), ...patternsOf({ ...dialect, wording })].join(" ").toLowerCase();
  const stems = new Set(listed.match(WORD)?.map(stemOf));
  const signs = wording.flatMap((rule) => rule.signs ?? []).flat();
  return (word) => stems.has(stemOf(word)) || FAILURE.test(word) || signs.some((sign) => search(sign, word, "asWords"));
}

function stemOf(word: string): string {
  return word.replace(ENDING, "").slice(0, STEM_LENGTH);
}
