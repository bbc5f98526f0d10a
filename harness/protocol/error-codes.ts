/** The error codes of JSON-RPC, and then those that ACP adds. */
export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  noMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  cancelled: -32800,
  login: -32000,
  notFound: -32002,
  quota: -32003,
  overloaded: -32004,
  version: -32022,
} as const;
