import type { WordingRule } from "../../classify/dialect.ts";

// Most signs are a thing and its state, in any order within one sentence. So "credits" and "exhausted" are each listed
// once, and not every sentence that a service might make of them.
const END = "[a-z]{0,6}";
const USED_UP = `exceed${END}|reached|hit|exhausted|used (?:up|all|100)|out(?: of)?`;
const NOT = "(?:can)?not?|[a-z]{2,5}n't|unable";

/**
 * In order of trust. These messages borrow each other's words (a used-up plan advertises credits, and throttling speaks
 * of quota), so the narrow rules come first.
 */
const TELLING: WordingRule[] = [
  {
    name: "a fault of the machine or of the agent's code",
    signs: ["e(?:noent|acces|perm|nospc|dquot|isdir)|(?:file|database) (?:is )?locked|call stack size"],
    cause: "unknown",
    examples: ["EDQUOT: disk quota exceeded, write"],
  },
  {
    // The call that met it may be a login or a quota check, which says nothing about the account.
    name: "a fault of the network",
    signs: ["e(?:conn[a-z]{5,7}|timedout|notfound|pipe|[a-z]{3,4}unreach)"],
    cause: "api",
    examples: ["read ECONNRESET", "The token refresh failed: connect ETIMEDOUT"],
  },
  {
    name: "a content filter",
    signs: [
      `(?:content|usage|safety) (?:management )?(?:filter|polic|moderat)${END}|flagged|inappropriate|敏感`,
      ["safety|recitation|guardrails?", "blocked|reasons?"],
    ],
    kinds: "contentfilter|policy|prohibited|inspection",
    cause: "refused",
    examples: ["Output blocked by the content filter"],
  },
  {
    name: "the output limit",
    signs: [
      "output token (?:maximum|limit)|reason length",
      ["response|output", "truncated|cut off|hit", "tokens?|length"],
    ],
    kinds: "^max(?:output)?tokens$",
    cause: "truncated",
    examples: ["The response was truncated due to the token limit"],
  },
  {
    name: "a cap on spending, or no money left",
    signs: [
      ["spend(?:ing)?|budget|(?:hard|key|cost) limit", `${USED_UP}|over`],
      "insufficient (?:credits|balance)|blocked spending",
    ],
    cause: "billing",
    examples: ["Your team has reached its monthly spending limit"],
  },
  {
    name: "a daily or longer quota",
    signs: [
      ["(?:per|this) (?:day|week|month)|daily|weekly|monthly|today|[rt]pd", `${USED_UP}|many|left`],
      String.raw`(?:again|resets?|retry|wait) (?:in |after )?\d{1,4} ?(?:h|hours?|days?)`,
    ],
    kinds: "perday|daily|monthly",
    cause: "usage_limit",
    examples: ["Quota exceeded for metric requests, limit: 50 per day", "Rate limited. Try again in 9 hours."],
  },
  {
    name: "short throttling",
    signs: [
      `not your usage limit|temporarily (?:rate )?limit${END}|per (?:min|sec)${END}|this minute|[rt]pm|qps|too many tokens please`,
      String.raw`(?:will reset after|please retry in|suggested retry after) [\d ]{1,15}m?s`,
      [`concurren${END}|parallel requests|request quota|tier capacity`, "exceeded|reached|many|limit|high"],
      // Without this kind, the same advice is about money.
      ["plan and billing", "resourceexhausted"],
    ],
    kinds: "permin",
    cause: "rate_limit",
    examples: ["Too many tokens per minute for this model", "Quota exceeded. Please retry in 12.5s."],
  },
  {
    // Before the rule for what is too long.
    name: "a slow answer",
    signs: ["t(?:ook|aking) too long"],
    cause: "api",
    examples: ["The request took too long"],
  },
  {
    name: "too much context",
    signs: [
      ["prompt|input|conversation|chat|history|session|context|request|payload|messages?", "too (?:long|large|big)"],
      [
        "context (?:length|window|size|limit)|session token limit|(?:prompt|input) (?:length|tokens?)",
        `${USED_UP}|maximum|full|only|(?:long|great|larg)er|range`,
      ],
      `(?:context|prompt|input|conversation) (?:exceeds|overflow${END})|reduce the length|too many (?:input|total) tokens|上下文`,
    ],
    kinds: "context|toolarge|toolong|prompttokens",
    cause: "context_overflow",
    examples: ["prompt is too long: 210000 tokens > 200000 maximum", "context_length_exceeded"],
  },
  {
    name: "a plan's limit",
    signs: [
      [`(?:usage|session|plan|hour(?:ly)?|free)(?:'s)? (?:[a-z]{1,10} )?(?:limits?|cap)|extra usage`, USED_UP],
      ["limits?|quota|usage|credits", `will (?:be )?re(?:set|fresh|new)${END}|resets`],
      String.raw`hit your (?:[\w ]{1,12} )?(?:[a-z]{0,3}[^e]|[a-z]{5,12}) limit|hit your limit|limit reached\nresets|regain access`,
      "out of (?:[a-z]{1,12} ){0,2}(?:messages|requests)|上限|限额|用[完尽]|l[ií]mite d[ei] uso|nutzungslimit",
    ],
    kinds: "usagelimit",
    cause: "usage_limit",
    examples: ["You have reached your usage limit", "usage_limit_reached"],
  },
  {
    name: "no credit",
    signs: [
      [
        "credits?|balance|funds|wallet",
        `${USED_UP}|insufficient|enough|low|depleted|negative|no|any|more|require[ds]?|empty|add|purchase|buy`,
      ],
      [
        "billing|payment|subscription|trial|(?:your|paid|pro|coding) plan|extra usage",
        "require[ds]?|expired|ended|inactive|(?:not?|[a-z]{2,4}n't)(?: [a-z]{1,6}){0,2} active|enabled?|disabled|method|issue|error",
      ],
      "plan and billing|insufficient quota|afford|unpaid|overdue|arrears|good standing|recharge|top up|upgrade (?:your )?plans? to continue|余额|欠费",
    ],
    kinds: "insufficient(?:quota|balance|funds)|credit|billing|payment|arrear|budget",
    cause: "billing",
    examples: ["This account has run out of credits"],
  },
  {
    name: "a used-up quota",
    signs: [
      [
        "quotas?|allowance|allotment|free (?:tier|usage|messages|prompts)|your (?:capacity|(?:token )?plan)|(?:of|included|token) usage|premium requests?",
        `${USED_UP}|no|enough|consumed|depleted`,
      ],
      "[额配][度额]",
    ],
    kinds: "quota",
    cause: "usage_limit",
    examples: ["The free tier of this model has been exhausted", "QUOTA_EXHAUSTED"],
  },
  {
    name: "a bad or missing key",
    signs: [
      [
        `api ?keys?|credentials?|(?:access|bearer|refresh|security) token|token refresh|oauth|auth token|authenticat${END}|authori[sz]ation|log ?in|sign(?:ing)? in`,
        `invalid${END}|incorrect|wrong|bad|valid|missing|expired|revoked|disabled|require[ds]?|fail${END}|${NOT}|please|need|again|leaked|used|error`,
      ],
      [
        "account|organization|(?:api|your) access",
        "disabled|suspended|deactivated|banned|paused|revoked|verif(?:y|ied)",
      ],
      `unauth[a-z]{6,9}|(?:not|be) (?:logged|signed) in(?:to)?|(?:token|session) (?:has |is )?(?:expired|revoked|invalid${END})|invalid token$|令牌|密钥|认证|鉴权|身份验证`,
    ],
    kinds: "auth|apikey|credential|invalid(?:grant|token)|token(?:expired|revoked|invalid)",
    cause: "auth",
    examples: ["invalid x-api-key", "The refresh token has been revoked", "No auth credentials found"],
  },
  {
    // Before throttling, because some services turn an old client away as they would a busy one.
    name: "a client that is too old",
    signs: [
      ["update|upgrade|requires?", "(?:latest|newer) version|or newer"],
      ["version|client", "(?:no longer|not) (?:supported|available)|outdated|too old"],
    ],
    cause: "invalid_request",
    examples: ["Update to a newer version to go on"],
  },
  {
    name: "no capacity",
    signs: [
      "overloaded|(?:no|at|over|insufficient) capacity|(?:high|heavy) (?:demand|load|traffic|volume)|繁忙|负载|访问量过大|[无不]可用",
      ["servers?|service|system", "busy"],
    ],
    kinds: "overload|capacity",
    cause: "api",
    examples: ["The engine is currently overloaded"],
  },
  {
    name: "throttling",
    signs: [
      `rate ?limit${END}|rate exceeded|request rate|too many (?:[a-z]{1,12} )?requests|throttl${END}|resource (?:has been )?exhausted|slow down|too (?:fast|often|quick|rapid|frequent)${END}|频[率繁]|速率|并发`,
    ],
    kinds: "ratelimit|throttl|toomanyrequests|resourceexhausted",
    cause: "rate_limit",
    examples: ["ThrottlingException", "Too Many Requests"],
  },
  {
    name: "an unknown model or session",
    signs: [
      [
        "models?|claude|gemini|gpt|deployment|session|conversation|thread|entity|endpoints?",
        "not (?:found|exist|support(?:ed)?|available (?:on|in|for))|unsupported|deprecated|decommissioned|retired|no longer (?:[a-z]{0,9}(?:ble|ed)|exists)",
      ],
      "(?:unknown|(?:in|a )valid|no such) (?:model|session)|no (?:supported )?(?:conversation|endpoints|models?) (?:found|available)|issue with the selected model",
    ],
    kinds: "modelnot|notfounderror",
    cause: "invalid_request",
    examples: ["The model small-1 does not exist", "Session not found: 7"],
  },
  {
    name: "a refusal of access",
    signs: [["permissions?|access", "denied|lacks?", "resource|project|model|api"]],
    kinds: "permissionerror|permissiondenied|accessdenied",
    cause: "auth",
    examples: ["Access to the model is denied"],
  },
  {
    // After the account's wording, because limits on tokens by the minute or the day read the same.
    name: "more tokens than fit",
    signs: [
      [
        "tokens|token (?:count|limit)|(?:payload|body|request|message) size",
        `exceed${END}|(?:more|greater) than|too many|context`,
      ],
    ],
    cause: "context_overflow",
    examples: ["The tokens in this request are more than the model allows"],
  },
  {
    name: "an empty answer",
    signs: [["(?:empty|no) response", "returned|model"]],
    cause: "empty",
    examples: ["The model gave an empty response"],
  },
  {
    name: "a bad request",
    signs: [
      `(?:invalid|bad|malformed|un[a-z]{5,10}ed|unknown) (?:request|argument|param${END}|value|schema|field|json payload)|improperly formed|validation error`,
      ["images?|schema|payload|parameters?", "exceeds?|dimensions?|rejected"],
      [
        "(?:content|text|thinking|x) blocks?|(?:final|last|first|system|assistant) message|tool (?:calls?|results?|names?)",
        "must|cannot|without",
      ],
    ],
    kinds: "invalid(?:request|argument|param)|badrequest|^validation|precondition",
    cause: "invalid_request",
    examples: ["Unsupported parameter: temperature"],
  },
  {
    name: "a process that died",
    signs: [
      "process (?:has |was )?(?:exited|terminated|crashed|died|killed)|(?:exited|shut down) unexpectedly|channel closed|panicked|out of memory|sig(?:kill|segv|abrt)",
    ],
    cause: "crash",
    examples: ["Process exited with exit code: 1"],
  },
  {
    name: "a lost connection",
    signs: [
      [
        `connect${END}|reach|resol[uv]${END}|(?:web)?socket|stream(?:ing)?|network|fetch|dns|transport`,
        `lost|reset|closed|refused|error|fail${END}|aborted|terminated|dropped|interrupted|stalled|ended|hang up|trouble|unable|cannot|could(?:n't| not)`,
      ],
      "timed? ?out|deadline exceeded|unreachable|disconnected|error sending request|broken pipe|premature(?:ly)?|side closed|getaddrinfo|eof|certificate|ssl|tls|dial tcp|no route|decoding response|healthy upstream|超时",
    ],
    kinds: "connect|timed?out|network|deadline|stream|socket|resolved|protocol",
    cause: "api",
    examples: ["Request timed out."],
  },
  {
    name: "a server error",
    signs: [
      "server (?:had an )?error|an internal error|internal error encountered|(?:service|temporarily|currently) unavailable|bad gateway|processing your request",
    ],
    kinds: "server|unavailable",
    cause: "api",
    examples: ["Bad Gateway"],
  },
];

/** In an error, something is known to be wrong. So where no trouble is recognised, the subject alone tells the cause. */
const VAGUE: WordingRule[] = [
  {
    // A host would change accounts for a plan's limit, which cannot help here.
    name: "a limit of the agent's own",
    signs: [["recursion|iterations?|steps?|turns?|memory", "limit"]],
    cause: "unknown",
    examples: ["Recursion limit of 25 reached"],
  },
  {
    name: "the model's own refusal",
    signs: ["model (?:declined|refused)"],
    cause: "refused",
    examples: ["The model refused to answer"],
  },
  {
    name: "something about an empty answer",
    signs: [
      "empty (?:[a-z]{1,12} ){0,2}response|couldn't generate a response",
      ["no (?:content|output)", "returned|model"],
    ],
    cause: "empty",
    examples: ["Empty response received"],
  },
  {
    name: "something about speed",
    signs: [
      ["too many", "within|last|per"],
      ["wait", "before"],
      String.raw`(?:retry|again) (?:in|after) \d{1,3} ?s${END}|cool(?:ing )?down|burst|faster`,
    ],
    cause: "rate_limit",
    examples: ["Too many sessions within one hour"],
  },
  {
    name: "something about signing in",
    signs: [
      `api key|(?:re|o)?auth(?:[eo][a-z]{5,9})?|(?:log|sign)(?:g?ing|g?ed)? ?(?:in|out)(?:$| [^t][a-z]{0,20}| to)|credentials?|jwt|sso|user not found|only be used|not? (?:[a-z]{1,10} )?configured|environment variable|env var|登录|权限`,
      [
        "key|token|api (?:has|is|was|not|disabled)|request signature",
        "expired|rejected|disabled|deleted|longer valid|not (?:found|available|set|match|enabled|recognized)",
      ],
    ],
    cause: "auth",
    examples: ["The OAuth flow broke off"],
  },
  {
    name: "a bug in the agent, or a program that it lacks",
    signs: ["is not (?:defined|a function)|cannot read propert(?:y|ies)|has no attribute|not found in path"],
    cause: "unknown",
    examples: ["The request failed: handler is not a function"],
  },
  {
    name: "something about the context",
    signs: [
      ["context|chat|conversation|prompt|input", "limit|window|length|size|full|fits?|overflows?"],
      "out of context|长度|[过超]长",
    ],
    cause: "context_overflow",
    examples: ["The context filled up to its limit again"],
  },
  {
    name: "something about a limit",
    signs: [
      ["limits?|usage|maximum number of (?:messages|requests)|hour", "reached|hit|exhausted|your"],
      ["tokens|requests|messages", "left|remaining"],
      "quota|allowance",
    ],
    cause: "usage_limit",
    examples: ["Model limit reached"],
  },
  {
    name: "no permission",
    signs: [
      ["have (?:permissions?|access)|(?:permission|access) to|licen[cs]ed?", `${NOT}|only|valid`],
      `access denied|denied access|forbidden|(?:in)?eligible|only available (?:for|in)|restricted|blocked|scopes|entitle${END}|seats?`,
    ],
    kinds: "permission|forbidden",
    cause: "auth",
    examples: ["The caller does not have permission"],
  },
  {
    name: "something about money",
    signs: [
      `credits?|(?:your|account|positive) (?:balance|card)|billing|payment|paid|subscri${END}|membership|trial|invoice|past due|(?:your|free|a) plans?|upgrade to|充值|套餐`,
    ],
    cause: "billing",
    examples: ["Subscribe to use this model"],
  },
  {
    name: "something that cannot be asked for",
    signs: [
      `(?:un)?support(?:ed|s)|[a-z]{0,5}n[o']t support|no longer|must|should|cannot (?:be|use)|deserialize|function (?:call|response)|valid range|不[支存][持在]|参数`,
    ],
    cause: "invalid_request",
    examples: ["Images aren't supported here"],
  },
  {
    name: "a passing fault",
    signs: [
      "try again|retr(?:y|ie[sd]|ying)|attempts|unavailable|terminated|aborted|crashed|context canceled|maintenance|outage|offline|no (?:[a-z]{1,12} )?available|went wrong|temporar[a-z]{1,3}|transient|no such host|json|please wait|system memory|重试|稍后",
      ["response|reply", "malformed|invalid"],
    ],
    kinds: "retr",
    cause: "api",
    examples: ["Something went wrong."],
  },
  {
    name: "something wrong with the request",
    signs: [
      "invalid|not (?:valid|allowed|permitted|found)|no [a-z]{1,12} found|already|request rejected|require[ds]|missing|without|both|field|malformed|duplicate|expected|maximum|schema|not (?:[a-z]{1,10} )?available",
      [`images?|pdf|media|content|tools?|param${END}`, `${NOT}|too`],
      ["configure|select(?:ed)?|load(?:ed)?|choose|not provided", "model|provider|settings"],
    ],
    cause: "invalid_request",
    examples: ["Instructions are required"],
  },
  {
    // Every layer wraps the failure below it in such words, so they tell least of all.
    name: "something about the service",
    signs: [
      `api|providers?|models?|llm|inference|(?:up)?stream|backend|proxy|gateway|server|service|network|(?:re)?connect${END}|request|response|reply|服务|网络`,
      ["unexpected|unknown|occurred", "error|fail[a-z]{0,3}"],
    ],
    kinds: "api(?:call)?error|provider",
    cause: "api",
    examples: ["The provider could not answer"],
  },
];

/** What the model providers' words point to. */
export const WORDING: WordingRule[] = [...TELLING, ...VAGUE.map((rule) => ({ ...rule, lastResort: true }))];
