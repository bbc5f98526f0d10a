import type { TextPattern } from "../../classify/dialect.ts";
import { anyOf, PLAN } from "./phrases.ts";

const USED_UP = "(?:reached|exceeded|exhausted|used up|hit)";

/**
 * Limits, credit and keys. These messages borrow each other's words (a used-up plan advertises credits, and throttling
 * speaks of quota), so the telling phrases come first and the vague ones last.
 */
export const ACCOUNT_WORDING: TextPattern[] = [
  {
    name: "a daily or longer quota",
    pattern: anyOf(
      /per[ _-]?(?:day|week|month)|\b[RT]PD\b/,
      /\b(?:daily|weekly|today's) (?:[\w.-]{1,20} ){0,3}(?:quota|limit|allowance)/,
      /(?:rate.?limit|too many requests)[^\n]{0,300}(?:again|resets?|retry|wait) (?:in |after )?\d{1,4} ?(?:h\b|h\d|hours?|days?)/,
    ),
    cause: "usage_limit",
    examples: ["Quota exceeded for metric requests, limit: 50 per day", "Rate limited. Try again in 9 hours."],
  },
  {
    name: "short throttling",
    pattern: anyOf(
      /not your usage limit|temporarily (?:limiting|rate.limited)|per[ _-]?(?:min|sec)|\b(?:[RT]PM|QPS)\b/,
      /quota will reset after [\d.]{1,12}m?s\b|please retry in [\d.]{1,15}m?s\b|suggested retry after/,
      // The words for an empty balance, with a link to a page about throttling.
      /exceeded your current quota[^\n]{0,200}(?:#token-limit|docs\/rate-limits)/,
      /too many (?:tokens, please wait|concurrent)|concurren(?:cy|t requests?) (?:limit|usage|allocated)|increase your quota limit|tier capacity|increased too quickly/,
    ),
    cause: "rate_limit",
    examples: ["Too many tokens per minute for this model", "Quota exceeded. Please retry in 12.5s."],
  },
  {
    name: "a cap on spending",
    pattern: "(?:hit|reached|exceeded) [^\\n.]{0,40}spend(?:ing)? (?:cap|limit)",
    cause: "billing",
    examples: ["Your team has reached its monthly spending limit"],
  },
  {
    name: "a plan's limit",
    pattern: anyOf(
      String.raw`(?:hit|reached|exceeded) (?:your|the|its) (?:[\w']{1,15} ){0,2}${PLAN} (?:\w{1,12} ){0,2}(?:usage|limit|quota|allowance)`,
      `usage.?limit|${PLAN} (?:request )?limit (?:is |has been )?${USED_UP}|out of extra usage|regain access`,
      /hit your (?:[\w.]{1,10} ){0,2}limit|(?:limit|quota|usage|credits)[^\n]{0,60}(?:will (?:be )?(?:reset|refresh)|[·∙] resets)/,
      /out of (?:\w{1,12} ){0,2}(?:messages|requests)|limits? resets? (?:on|at) |limit reached[.,] resets/,
      /使用上限|限额将在|l[ií]mite d[ei'] ?(?:uso|utili[sz])|Nutzungslimit|лимит использования|利用上限/,
    ),
    cause: "usage_limit",
    examples: ["You have reached your monthly usage allowance", "usage_limit_reached"],
  },
  {
    name: "no credit",
    pattern: anyOf(
      /credit balance|insufficient.?(?:account )?(?:balance|credits?|funds|quota)|balance (?:is )?(?:too low|insufficient|not enough)/,
      /(?:out of|no|more|enough|add|purchase|buy) (?:\w{1,12} ){0,2}(?:credits|funds)|credits? (?:\w{1,8} ){0,2}(?:depleted|exhausted|required|limit|run out)|requires usage credits|from (?:your )?extra usage/,
      /spend(?:ing)?.?(?:cap|limit)|budget (?:limit )?(?:has been |is )?(?:exceeded|exhausted|reached)|exceeded (?:your |the )?budget|out of budget|hard.limit/,
      /plan and billing|billing.?(?:error|account|issue|disabled|not.active|to be enabled|is (?:not|disabled))|enable billing/,
      /payment.?(?:required|method|failed)|unpaid|past due|overdue|arrear(?:age|s)|good standing|recharge|top.up|余额不足|欠费/,
      /(?:any|all|available|remaining) credits|key limit exceeded|upgrade your plan to continue/,
      /extra usage is required|(?:subscription|plan|trial) (?:has |is )?(?:expired|ended|required|inactive)|(?:no|an) active subscription|not (?:available|included) (?:with|on|in) [^\n.]{1,30} plan/,
    ),
    cause: "billing",
    examples: ["Insufficient credits on this account"],
  },
  {
    name: "a used-up quota",
    pattern: anyOf(
      String.raw`(?:quota|allowance|free.(?:tier|usage|trial))(?:[ _]\w{1,12}){0,5}[ _]?${USED_UP}`,
      String.raw`${USED_UP} (?:[\w']{1,12} ){0,5}(?:quota|allowance)|exhausted your capacity|no quota|out of (?:\w{1,10} )?(?:quota|usage)`,
      String.raw`used (?:up|all) (?:[\w']{1,12} ){0,3}(?:messages|requests|tokens)|(?:plan|usage|tokens) (?:has been |is |are )?${USED_UP}`,
      /MONTHLY_REQUEST_COUNT|TerminalQuotaError|premium requests?|额度/,
    ),
    cause: "usage_limit",
    examples: ["The free tier of this model has been exhausted", "QUOTA_EXHAUSTED"],
  },
  {
    name: "a bad or missing key",
    pattern: anyOf(
      /(?:invalid|incorrect|missing|no|expired|revoked|wrong|bad|valid)[ _](?:[\w-]{1,12}[ _]){0,2}(?:x-)?(?:api.?key|credentials?|(?:access|auth|bearer|refresh|oauth|security).token)/,
      /(?:api.?key|credentials?|(?:access|auth|bearer|refresh|oauth|security).token|\btoken (?:has|is|was))[^\n.]{0,40}(?:invalid|not.valid|expired|revoked|missing|required|not (?:set|found|configured|provided)|leaked|disabled|refreshed)/,
      /unauthenticated|unauthori[sz]ed|not (?:logged|signed) in|not authenticated|invalid.(?:grant|token$)|token.(?:expired|revoked|invalidated|refresh failed)/,
      /authenticat(?:ion|e).?(?:is )?(?:error|fail|required|first)|fail(?:ed|ure) to (?:authenticate|log ?in|sign in|refresh (?:\w{1,8} )?token)|invalid.auth|re-?authenticate/,
      /(?:log|sign)(?:g?ing)? ?in (?:again|required|first)|refresh.token|please (?:log|sign) ?in|run .{0,20}login|(?:load|resolve) (?:\w{1,8} ){0,2}(?:credentials|authentication)/,
      /(?:provide|set|configure) (?:an?|your) (?:\w{1,12} )?api.?key|missing (?:bearer|auth)|(?:login|session) (?:has )?expired|(?:log|sign) ?in to continue/,
      /(?:account|organization) (?:has been |is |was )?(?:disabled|suspended|deactivated|banned)|verify your account|only authorized for/,
      /(?:organization|admin\w{0,8}) has disabled|disabled (?:in|for) this account|must be verified|(?:insufficient|missing) (?:\w{1,14} )?scopes?|scope requirement/,
      /requires? (?:\w{1,8} )?authentication|(?:use|run) \/(?:login|auth)\b|无效的?令牌|令牌.{0,4}(?:无效|过期)|(?:认证|鉴权|身份验证)失败/,
    ),
    cause: "auth",
    examples: ["invalid x-api-key", "The refresh token has been revoked", "No auth credentials found"],
  },
  {
    name: "no capacity",
    pattern: anyOf(
      /overloaded|(?:no|at|over|insufficient|model).capacity|capacity (?:is )?(?:unavailable|exceeded|constraints)/,
      /high (?:demand|load|traffic|volume)|heavy load|servers?.(?:is |are )?(?:currently |too )?busy|访问量过大|负载已?饱和|无可用渠道|繁忙/,
    ),
    cause: "api",
    examples: ["The engine is currently overloaded"],
  },
  {
    name: "throttling",
    pattern:
      "(?:rate|speed).?limit|too.?many.?requests|throttl|resource.?(?:has been )?exhausted|slow.down|请求过多|频率|速率限制|并发",
    cause: "rate_limit",
    examples: ["ThrottlingException", "Too Many Requests"],
  },
];
