import { expect, test } from "vitest";
import { endOf, failing } from "./support.ts";

test.each([
  ["Upstream failed: images are not supported", "invalid_request"],
  ["The upstream call failed: [permission_error] ask the owner", "auth"],
  ["Provider error: a duplicate name was given", "invalid_request"],
  ["The provider had a problem", "api"],
])("the failure inside a wrapper decides, and the wrapper only by itself: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});

test.each([
  ["For this project, the permission to predict was denied", "auth"],
  ["We have paused your access", "auth"],
  ["400 This team went over its budget", "billing"],
  ["Included usage: all consumed", "usage_limit"],
  ["The chat grew too large", "context_overflow"],
  ["The client is too old for this service", "invalid_request"],
  ["There is no model available to you", "invalid_request"],
  ["Failure during DNS", "api"],
  ["ERR_SOCKET_CLOSED", "api"],
  ["status 421", "api"],
  ["status 415", "invalid_request"],
])("a subject and its trouble, a kind or a status tell the cause: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});

test.each([
  ["Your card was declined", "billing"],
  ["The JWT is garbled", "auth"],
  ["The allowance is gone", "usage_limit"],
  ["The conversation outgrew its window", "context_overflow"],
  ["The backend hit a snag", "api"],
])("with a trouble that no rule lists, the subject tells the cause: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});

test.each([
  ["502 The upstream call returned 429", "rate_limit"],
  ["We got a 402 there", "billing"],
  ["There was a 401 response", "auth"],
  ["There are 401 rows", "unknown"],
  ["ACME_API_KEY is not set", "auth"],
  ["The request took too long", "api"],
])("a status or a key's variable counts anywhere, and a count does not: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});

test.each([
  "Cannot access 'options' before initialization",
  "The step limit was reached",
  "Error while leaving plan mode",
  "Permission denied (os error 13)",
])("a fault of the agent's own is not blamed on the account: %s", (message) => {
  expect(endOf(failing(message))).toBe("unknown");
});

test.each([
  ["The LLM call timed out.", "api"],
  ["LLM call rejected: every widget must have a colour", "invalid_request"],
  ["API call failed after 2 retries: the gizmo would not wobble", "api"],
  ["⚠️ You have used up your allowance", "usage_limit"],
  ["The chat is too long for this model. Send a shorter message.", "context_overflow"],
  ['POST "http://localhost/v1/messages": 401 Unauthorized {"message":"No."}', "auth"],
  ["Error: Model error: no answer\n\nAPI error: 429 Too Many Requests", "rate_limit"],
  ["An unexpected error occurred. Please try again.", "api"],
  ["The upstream stream was interrupted unexpectedly", "api"],
  ["Failed to call the model: connection refused", "api"],
  ["403 This key is not permitted to use the workspace", "auth"],
  ["Your session was forcibly revoked. Please sign in again.", "auth"],
  ["🚫 Your credits are exhausted", "billing"],
  ["400 The chosen model is not offered here.", "invalid_request"],
  ["403 This plan does not cover the gizmo model", "auth"],
  ["429 Tokens per second limit exceeded", "rate_limit"],
  ["Bad Gateway: the request could not be passed on", "api"],
  ["The key has expired. Run /login.", "auth"],
  ["The Acme credentials are invalid. Type '/login acme' to renew them.", "auth"],
  ["The credentials were revoked. Run `acme auth login --device`.", "auth"],
  ["The context window is full. Use /compact.", "context_overflow"],
  ["Acme stream timed out", "api"],
  ["PERMISSION_DENIED: The API key has been revoked.", "auth"],
  ["PLAN_QUOTA (code 429): The weekly quota is exhausted.", "usage_limit"],
  ["Error calling LLM: acme.BadRequestError: AcmeException - <400> Param.Shape", "invalid_request"],
  ["Error: the OAuth token could not be refreshed: connect ECONNREFUSED", "api"],
  ["You are being throttled. Please wait a moment.\n\nAPI error: too many requests", "rate_limit"],
  ["Acme Cloud stream closed before the last event.", "api"],
  ["The agent halted due to an error: the connection was lost", "api"],
])("text that names the model service's failure is a break: %s", (text, cause) => {
  expect(endOf({ says: [text] })).toBe(cause);
});

test.each([
  "The model failed to converge.",
  "The LLM call timed out in one benchmark of nine.",
  "Agent error: the Jenkins node has no Docker socket.",
  "⚠️ This endpoint has no rate limit.",
  "You've hit the GitHub rate limit. Try again in an hour.",
  "The conversation is not too long. No need to start a new session.",
  "I moved the check. A caller who is offline sees\n\nError: Connection error.",
  "Your registry session was revoked. Please sign in again.",
  "Failed to call the plumber: connection refused",
  "Invalid requests get a 400.",
  "We retry on Error: 529 Overloaded",
  "The API key is invalid.",
  "Removed the invalid API key from the request",
  "Use a smaller model if the prompt is too large",
  "Rate limit exceeded? Try again later.",
  "✅ Your credits are not exhausted",
  "404 — no such user.",
  "403 Forbidden. The user is not an admin.",
  "408 Request Timeout, not 504.",
  "500 users cannot sign in.",
  "420 passed, 3 failed.",
  "Your registry credentials were revoked. Run `registry login`.",
  "The route is missing. Use /users instead.",
  "No changes are left. Run /clear.",
  "The context is not full yet. Use /compact later.",
  "The camera stream closed unexpectedly.",
  "Acme stream ended an hour ago.",
])("an answer in like words is not: %s", (text) => {
  expect(endOf({ says: [text] })).toBe("completed");
});

test.each([
  ["RESOURCE_EXHAUSTED", "Over the quota: see your plan and billing", "rate_limit"],
  ["RESOURCE_EXHAUSTED", "The credits are depleted", "billing"],
  ["FAILED", "Over the quota: see your plan and billing", "billing"],
])("a nested kind tells what advice about billing means: %s, %s", (status, message, cause) => {
  const body = JSON.stringify({ error: { message: JSON.stringify({ error: { code: 429, message, status } }) } });
  expect(endOf(failing(body))).toBe(cause);
  expect(endOf({ says: [`API error: ${body}`] })).toBe(cause);
});

test.each([
  ["The provider sent an empty or broken response", "empty"],
  ["The model returned no content", "empty"],
  ["The session file is locked (timeout 5000ms)", "unknown"],
  ["Maximum call stack size exceeded", "unknown"],
  ["No transcript found for this id", "invalid_request"],
  ["That id is already taken", "invalid_request"],
])("an empty answer, a local fault and a wrong id are not the service's fault: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});

test.each([" · ", " - ", " – ", " — ", ", ", ". "])("the parts of a notice may be joined by %j", (sign) => {
  expect(endOf({ says: [`Weekly limit reached${sign}resets 3pm (Europe/Dublin)`] })).toBe("usage_limit");
  expect(endOf({ says: [`Loop limit reached${sign}my counter resets on each run`] })).toBe("completed");
});

test.each([
  ["acme-acp error: The service is overloaded", "api"],
  ["acme-acp error: You've hit your Acme usage limit", "usage_limit"],
  ["The model returned no output.", "completed"],
  ["Git error: your credentials have expired.", "completed"],
  ["Error: Invalid API key - fixed in config.", "completed"],
  ["You've reached your repo's size limit.", "completed"],
  ["Page limit reached (your PDF has 10 pages).", "completed"],
  ["You've hit your team's monthly spend limit · ask your admin to raise it", "billing"],
  ["Error: Your account <key-test> is suspended due to insufficient balance", "billing"],
  ["Lint error: you left an unused import in the parser", "completed"],
  ["Error: the balance test fails on an insufficient balance", "completed"],
])("an adapter's name may label a failure, and a word inside a name shows no model's voice: %s", (text, end) => {
  expect(endOf({ says: [text] })).toBe(end);
});

test.each([
  ["API Error: the block was not found", "invalid_request"],
  ["The API request failed: that image is not available", "invalid_request"],
  ["The Acme API has not been used in this project, or it is disabled", "auth"],
  ["Model call failed: sandbox is not defined", "unknown"],
  ["ACME_API_KEY is not defined", "auth"],
  ["ReferenceError: token is not defined", "unknown"],
  ["Invalid API key. Call stack: at main", "auth"],
  ["The upstream server rejected the connection", "api"],
  ["The API was disabled", "auth"],
  ["team-blocked:spending-limit", "billing"],
])("a wrapper's own words are not what is missing or broken: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});

test.each([
  "TypeError: Cannot read properties of undefined",
  "ReferenceError: token is not defined",
  "RangeError: Maximum call stack size exceeded",
  "Error: database is locked",
])("a fault that any program may have is an answer, when it comes as text: %s", (text) => {
  expect(endOf({ says: [text] })).toBe("completed");
});

test.each([
  ['The banner shows "Not logged in · Please run /login".', "completed"],
  ["The page reads “Rate limit exceeded. Please try again later.”", "completed"],
  ['The model "small-1" is overloaded. Please try again later.', "api"],
])("a failure that stands wholly in quotation marks is only quoted: %s", (text, end) => {
  expect(endOf({ says: [text] })).toBe(end);
});

test.each([
  ["litellm.APIConnectionError: AcmeException - 'id'", "api"],
  ["LLM call failed: spawn podman ENOENT", "unknown"],
  ["The script stops with this:\n\nopenai.APIConnectionError: Connection error.", "completed"],
  ["anthropic.APIStatusError: base class for all 4xx and 5xx responses.", "completed"],
  ["requests.ConnectionError: AcmeException - 'id'", "completed"],
  ["已修复：余额不足时，接口现在返回 402。", "completed"],
])("behind a provider's exception or a failed call, any words are a failure: %s", (text, end) => {
  expect(endOf({ says: [text] })).toBe(end);
});

test.each([
  ["401 Invalid subscription key. Use the key of an active subscription.", "auth"],
  ["Your subscription is not active", "billing"],
  ["You don't have an active subscription", "billing"],
])("a subscription is at fault only if it is not active: %s", (message, cause) => {
  expect(endOf(failing(message))).toBe(cause);
});
