import type { TextPattern } from "../../classify/dialect.ts";
import { anyOf } from "./phrases.ts";

/** What was wrong with the content. These are specific, and come before the account's wording. */
export const CONTENT_WORDING: TextPattern[] = [
  {
    name: "a content filter",
    pattern: anyOf(
      /content.?(?:filter|policy|management policy|moderation)|(?:usage|safety) polic(?:y|ies)|cyber.?policy|policy.?violation/,
      /(?:was|been|safeguards) flagged|PROHIBITED_CONTENT|(?:blocked|reason)[^\n.]{0,20}(?:safety|recitation)/,
      /for safety reasons|inappropriate content|data.?inspection.?failed|provider refused/,
    ),
    cause: "refused",
    examples: ["Output blocked by the content filter"],
  },
  {
    name: "the output limit",
    pattern: anyOf(
      /output token maximum|reason: (?:max_output_tokens|max_tokens|length)/,
      /(?:response|output) (?:was )?(?:truncated|cut off) (?:due to|by|at)[^\n.]{0,20}(?:token|length)/,
    ),
    cause: "truncated",
    examples: ["The response was truncated due to the token limit"],
  },
  {
    name: "too much context",
    pattern: anyOf(
      /(?:prompt|input|conversation|session|context)(?: \w{1,10}){0,2} too (?:long|large)|(?:prompt|input|conversation|context) exceeds|range of input length|request.(?:entity.)?too.large(?:$|\W\W|[.:"])|payload too large/,
      /context.?(?:length|window|size|limit)[^\n.]{0,30}(?:exceed|overflow|full|reached)|context.?overflow|maximum (?:context|prompt) length|max bytes to request/,
      /(?:exceed|longer than|greater than|out of room|reached its|too large for)[^\n.]{0,50}context.(?:length|window|size|limit)/,
      /(?:input|prompt) token(?:s| count)[^\n.]{0,30}(?:exceed|but model only)|exceed(?:s|ed) (?:\w{1,8} ){0,2}(?:model|max message) token|max_prompt_tokens|reduce the length of/,
      /token limit (?:exceeded|reached)|too many (?:input|total) tokens|exceeds? the (?:maximum )?token limit|上下文.{0,8}(?:超|过长)/,
    ),
    cause: "context_overflow",
    examples: ["prompt is too long: 210000 tokens > 200000 maximum", "context_length_exceeded"],
  },
];

/** What is left when the account is not at fault: a request that cannot succeed, or a service that failed. */
export const SERVICE_WORDING: TextPattern[] = [
  {
    name: "an unknown model or session",
    pattern: anyOf(
      /models?\b[^\n]{0,80}(?:not found|not exist|not supported|unsupported|deprecated|decommissioned|retired|disabled|no longer)|model.?not.?(?:found|supported)/,
      /(?:unknown|invalid|unsupported|no such) (?:model|session)|(?:session|conversation|entity|resource) (?:[\w-]{1,40} )?not found|no (?:conversation|endpoints) found|no (?:thread|session) with|requires a newer version|not_found_error/,
    ),
    cause: "invalid_request",
    examples: ["The model small-1 does not exist", "Session not found: 7"],
  },
  {
    name: "no permission",
    pattern: anyOf(
      /permission_(?:error|denied)|permission denied on|(?:not|n't) have (?:permission|access)|access.?denied|denied access|forbidden/,
      /not authori[sz]ed|has not been used in project/,
    ),
    cause: "auth",
    examples: ["The caller does not have permission"],
  },
  {
    // After the account's wording, because limits on tokens by the minute or the day read the same.
    name: "more tokens than fit",
    pattern: anyOf(
      /\b(?:tokens|token count|(?:input|prompt|content|message|payload|request|body).(?:length|size))(?:\b|_)[^\n.]{0,40}(?:exceed|more than|(?:greater|larger|longer) than|over the)/,
      /\d tokens[^\n]{0,60}context.(?:length|window|size)|(?:reduce|shorten) (?:the |your )?(?:prompt|conversation|context)/,
    ),
    cause: "context_overflow",
    examples: ["The tokens in this request are more than the model allows"],
  },
  {
    name: "a bad request",
    pattern: anyOf(
      /invalid.?(?:request|argument|param|value|schema|json payload)|bad.?request|\bvalidation.?(?:error|exception)|failed.precondition|unprocessable/,
      /(?:unsupported|unknown|unrecognized|missing required) (?:parameter|value|field)|improperly formed|malformed (?:request|input)|location is not supported/,
      /tool.(?:use|result|calls?)\b[^\n]{0,80}(?:must|without|concurrency)|thought.signature|no tool (?:output|call) found|reasoning_content/,
      /image[^\n.]{0,40}exceeds?[^\n.]{0,30}(?:dimension|size|maximum|limit)|image dimensions/,
      /must (?:not be empty|be non-empty|be passed back)|\bmessages(?:\.\d|\[\d)|function (?:call|response) (?:parts|turn)|valid range|extra inputs/,
      /(?:^|error:? |status:? )400 /,
    ),
    cause: "invalid_request",
    examples: ["Unsupported parameter: temperature"],
  },
  {
    name: "a process that died",
    pattern: anyOf(
      /process (?:exited|terminated|crashed|died|was killed)|(?:exited|shut down|terminated) unexpectedly/,
      /(?:receiver|sender) dropped|channel closed|panicked at|heap out of memory|\bSIG(?:KILL|SEGV|ABRT|ILL)\b/,
    ),
    cause: "crash",
    examples: ["Process exited with exit code: 1"],
  },
  {
    name: "a lost connection",
    pattern: anyOf(
      /(?:connection|socket|stream)\b[^\n.]{0,30}(?:lost|reset|closed|refused|error|fail|abort|disconnect|interrupt|terminated|stall|ended|hang up|limit reached \()/,
      /(?:unable to|cannot|could not|failed to) (?:connect|reach)|unreachable|network.?(?:error|issue|failure)|fetch failed|failed to fetch|error sending request|request to \S{1,200} failed/,
      /\bE(?:CONN(?:RESET|REFUSED|ABORTED)|TIMEDOUT|NOTFOUND|AI_AGAIN|PIPE|HOSTUNREACH)\b|timed?.?out|deadline.exceeded/,
      /(?:^|: )terminated\b|premature close|other side closed|unexpected (?:EOF|end of)|decoding response|dispatch failure|incomplete chunked/,
      /certificate|\b(?:SSL|TLS)\b|upstream connect|no healthy upstream|no such host|dial tcp|broken pipe|: EOF$/,
    ),
    cause: "api",
    examples: ["read ECONNRESET", "Request timed out."],
  },
  {
    name: "a server error",
    pattern: anyOf(
      /server.?(?:error|had an error|side issue)|internal.?(?:server|service)|\ban internal error|internal error encountered/,
      /(?:service|temporarily|currently).unavailable|^UNAVAILABLE|bad gateway|error (?:occurred while )?processing your request/,
      /(?:empty|no|malformed) response|no.finish.reason/,
    ),
    cause: "api",
    examples: ["Bad Gateway"],
  },
];

/** Words that accompany any failure. They decide only where no kind or status does. */
export const VAGUE_WORDING: TextPattern[] = [
  {
    name: "some limit",
    pattern: "limit (?:has been )?(?:reached|exhausted)|(?:reached|hit) (?:[\\w']{1,12} ){1,4}limit|quota",
    cause: "usage_limit",
    lastResort: true,
    examples: ["Model limit reached"],
  },
  {
    name: "too many of something",
    pattern:
      "too many [^\\n.]{1,40}(?:within|in the last|per) |too (?:fast|quickly|frequent)|wait [^\\n.]{1,30} before|cool.?down",
    cause: "rate_limit",
    lastResort: true,
    examples: ["Too many sessions within one hour"],
  },
  {
    name: "something about signing in",
    pattern:
      "api.?key|credential|oauth|authenticat|\\blog.?in\\b|\\bsign.?in\\b|(?:from|in|invalid) token\\b|user not found|ineligible|not eligible|can only be used|not configured|licen[cs]e|entitle",
    cause: "auth",
    lastResort: true,
    examples: ["The OAuth flow did not finish"],
  },
  {
    name: "something about money",
    pattern:
      "credits|billing|payment|balance\\b|subscri(?:b|ption)|membership|(?:free|paid|your) plan|upgrade (?:to|plan)",
    cause: "billing",
    lastResort: true,
    examples: ["Subscribe to use this model"],
  },
  {
    name: "something about the context",
    pattern: "\\bcontext\\b[^\\n.]{0,40}(?:limit|window|length|full)",
    cause: "context_overflow",
    lastResort: true,
    examples: ["The context filled up to its limit again"],
  },
  {
    name: "something that cannot be asked for",
    pattern: "(?:not|n't) support|unsupported|without its required|duplicate (?:tool|item)",
    cause: "invalid_request",
    lastResort: true,
    examples: ["Images aren't supported here"],
  },
  {
    name: "a passing fault",
    pattern: anyOf(
      /try again|please retry|(?:max|after(?: \d{1,3})?) (?:retries|attempts)|retry limit|unavailable|reconnecting|稍后[再重]试/,
      /provider returned|upstream|something went wrong|(?:unexpected|unknown) error|error occurred|response stream|request failed|without sending|no (?:chunks|body)/,
      /\bAPI.?Error|provider.?error|no (?:\w{1,12} ){0,2}available|reason: (?:\w{1,12}_)?error|url or port|error (?:when|while) (?:talking|calling|connecting)|model stream|in response:|parse (?:the )?response/,
      /not valid JSON|JSON pars|not be parsed|type validation|unexpected token|invalid (?:chunk|response)|temporar|transient/,
    ),
    cause: "api",
    lastResort: true,
    examples: ["Something went wrong."],
  },
  {
    name: "something wrong with the request",
    pattern:
      "must (?:be|have|contain)|invalid|not (?:valid|allowed)|(?:not|no \\w{1,12} \\w{1,12}) found|(?:is|are) required|malformed",
    cause: "invalid_request",
    lastResort: true,
    examples: ["Instructions are required"],
  },
];
