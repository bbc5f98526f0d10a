// Turns of speech that tell a service from a model. Each is matched against prose in lower case (words.ts).

/** A word that says that something is wrong. */
export const FAILURE: RegExp =
  /\b(?:not?\b|cannot|un[a-z]*(?:ed|able)|in(?:valid|sufficient|active|correct)|fail|error|exceed|reached|hit|exhaust|expired|revoked|suspended|disabled|denied|reject|missing|required?|must|should|too\b|out\b|limit(?:ed|ing(?! is| added))|used (?:all|up)|overload|high|capacity|trouble|closed|only|issue|wrong|without|empty|timed out|ended before|full\b|overflow|terminated|busy|lost|interrupted|throttl|problem|stalled|aborted|disconnected|truncated|unknown|blocked|incomplete)|n't\b|[不无未错败过完]/;

/** The model service, as a failure names it. */
export const NAMES_THE_MODEL: RegExp =
  /\b(?:llm|ai|models?|inference|provider|agent|tokens|prompt|context (?:length|window|limit|overflow))\b/;

// "Model" and "agent" alone may be the user's own, as in "Model error: 0.12".
const CALL = "(?:llm(?: request| call)?|(?:ai|agent|model) (?:run|request|call|service|provider))";

/** A call to the model service, which only an adapter puts in a label. */
export const NAMES_THE_CALL: RegExp = new RegExp(String.raw`\b(?:${CALL}|language model|from provider|before reply)\b`);

/** What passes between an agent and the model service. */
export const NAMES_THE_WIRE: RegExp = /\b(?:api|request|response|stream|upstream|websocket)\b/;

/** How a service opens when it speaks to its user. */
export const TO_USER: RegExp = /^\W*(?:your?|sorry|we|our)\b/;

/** A command of the agent's own that signs in, makes room or changes the model. It mends nothing of the user's. */
export const OWN_COMMAND: RegExp = /run \/(?:login|auth|connect|compact|clear|new|reset|model)/;

const REMEDIES = [
  // Wait.
  String.raw`(?:again|retry) (?:later|shortly|at|in|after \d)|come back (?:in|later)|resets? (?:at|in|on|after|\d)|will (?:refresh|reset)|wait (?:a moment|\d)`,
  // Pay, or sign in.
  "upgrade|purchase|subscribe|renew your|add (?:more|credits|a payment)|top up|billing|run login|(?:log|sign) in again|your api key|(?:ask|contact) your (?:\\w+ )?admin",
  // Ask for less, or for something else.
  "(?:new|fresh) (?:session|conversation|thread|chat)|(?:shorter|smaller) (?:message|prompt)|(?:different|another) model|again with a",
  OWN_COMMAND.source,
  "please (?:try|retry|wait|sign|log|contact|check your|select|switch|reduce|adjust|update|rephrase)|to continue",
];

/** A text's first clause, up to a stop, a comma, a colon or a dash. */
export const FIRST_CLAUSE: RegExp = /^(?:(?! - )[^.,:!\n—–，])*/;

/** How a service turns to its user, after a first clause. Any other advice may be a model's. */
export const REMEDY: RegExp = new RegExp(
  String.raw`${FIRST_CLAUSE.source}(?:[.,:!\n—–，]| - ).*\b(?:${REMEDIES.join("|")})|[·∙]|^sorry, your? `,
  "s",
);

/** A sentence, as `sentencesOf` gives it, that tells its reader to do what a service asks for. */
export const INSTRUCTION: RegExp =
  /^(?:run|use|set|add|sign|log|subscribe|switch|start|check|wait|select|reduce|send|update|enable|try) /;

/** How a model speaks about an error, and no service about its own. */
export const MODEL_VOICE: RegExp = new RegExp(
  [
    String.raw`\b(?:i(?! encountered| ran into a|'m having trouble| apologize)|me|my|let's)\b|^(?:yes,|no,|same |not an? |if |when |unless )|\b(?:will exceed|not (?:too|full|exceeded|exhausted|expired|rate)|no (?:need|rate limit|timeout|errors)|without (?:an )?error|is needed|reproduce|as expected)|, not \d|我(?!们)|已修复|测试`,
    // It explains the words.
    String.raw`\b(?:(?<!you )means?|meaning|indicates|bedeutet|significa|signifie|usually(?! (?:a )?temporary)|probably|typically|harmless)\b|означает|意味|表示| (?:→|->) `,
    String.raw`\b(?:that|this|it)(?:'s| is| was) (?:what|the|how|why|from|expected)\b|\b(?:is|are) (?:what|how)\b|\b(?:c[ao]mes?|is) from\b|^the \w+ returned (?:http )?\d`,
    String.raw`\b(?:happens|occurs|appears|shown|returned|raised|thrown) (?:when|if|because|only|by|after)\b|\b(?:sends|logs|prints|returns|throws) (?:this|that)\b`,
    // They are the subject of a sentence.
    String.raw`(?:\berrors?|^error \d+|exceeded|reached|not valid) (?:is|are|was|has|can|should|errors)\b|\bhandling\b`,
    // It reports work, or goes on with it after a retry.
    String.raw`\bretrying\b.{0,60}?[.…)] ?[a-z]+ \w`,
    String.raw`\b(?:is|are|was|were|now) (?:fixed|handled|shown|logged|mapped|retried|caught|gone|covered)\b|\b(?:is|are) now\b|(?<!right |for )\bnow(?: [a-z]+s\b| [a-z]+ to\b)`,
    String.raw`(?<!-)\b(?:tests?|fixtures?|mock|staging|line \d+(?! column)|instead of|your (?:code|script|app))\b|(?<!· )\bfix(?:ed)?\b`,
    // They are a heading, or a term in a list of cases.
    String.raw`^[^\n*]*\*\*$|^(?:handled|retried|shown|raised|logged) [a-z]`,
  ].join("|"),
);

/** A service reports one failure, and a model says how all failures of a kind are treated. */
export const GENERALISES: RegExp =
  /^(?!too many)(?:\S+ ){0,3}(?:errors|failures|headers|responses|timeouts|calls|users|(?<=\w )requests(?= [a-z]+ (?:an?|at|the|with|\d)))\b|\b(?:added|raised|no longer [a-z]+ the|gets? an? \d|[a-z]+s when|of \d+ [a-z]+s$)/;

/** A model opens with what it did, or with what to do. A service opens with what went wrong. */
export const REPORTS_WORK: RegExp = /^(?!failed|exceeded|reached|encountered)[a-z]+ed (?:the|an?) /;

/** How a model joins a statement to its reasons. */
export const REASONING: RegExp = /, (?:so|but|which|and)\b|\bbecause\b|;|(?<!model |model .x)[`"“]|\*\*/;
