import { createRequire } from "node:module";
import { isExactNumber } from "../wire/exact-json.ts";
import { type Json, valueAt } from "../wire/json.ts";
import { otherSide, type Side } from "../wire/message.ts";
import { ANY_VALUE } from "./any-value.ts";
import type { Frame } from "./connection.ts";
import type { ProtocolVersion } from "./versions.ts";

/** One field that the schema objects to. */
export interface Problem {
  kind: "invalid" | "null-result" | "relative-path" | "custom-field" | "reserved-value";
  /** Such as `params.update.content[0].text`. */
  path: string;
  value: Json | undefined;
  /** For an invalid field that is present: what it should be. */
  expected: string;
}

interface SchemaFault {
  keyword: string;
  instancePath: string;
  params: Record<string, Json | undefined>;
}

type Validator = ((value: unknown) => boolean) & { errors: SchemaFault[] };

/** What the schema knows of a method. It is a request, a notification or both. */
export interface Method {
  sender: Side | "either";
  request?: Validator;
  response?: Validator;
  notification?: Validator;
}

interface Compiled {
  error: Validator;
  methods: ReadonlyMap<string | undefined, Method>;
}

const KINDS: Record<string, Problem["kind"]> = {
  absolutePath: "relative-path",
  additionalProperties: "custom-field",
  reservedValue: "reserved-value",
};

const NO_PROBLEMS: readonly Problem[] = [];
const compiled: Partial<Record<ProtocolVersion, Compiled>> = {};

/** Checks a frame's params, result or error against the SDK's JSON Schema. */
export function problemsOf({ kind, method, message, version, from }: Frame): readonly Problem[] {
  if (kind === "invalid") return NO_PROBLEMS;
  if (kind === "response" && message.error !== undefined) return run(load(version).error, message.error, "error");
  const known = methodOf(method, version);
  const validate = known?.[kind];
  if (!validate || known.sender === (kind === "response" ? from : otherSide(from))) return NO_PROBLEMS;
  if (kind !== "response") return run(validate, message.params ?? {}, "params");
  if (message.result !== null || !validate({})) return run(validate, message.result, "result");
  return [{ kind: "null-result", path: "result", value: null, expected: "{}" }];
}

export function methodOf(method: string | undefined, version: ProtocolVersion): Method | undefined {
  return load(version).methods.get(method);
}

/** Whether a path is absolute on POSIX or on Windows. The conversation may come from either. */
export function isAbsolute(path: string): boolean {
  return /^(?:\/|\\\\|[A-Za-z]:[\\/])/.test(path);
}

/** The build compiles each version into a module of its own, so that only the one in use is loaded. */
function load(version: ProtocolVersion): Compiled {
  // This file and every bundle sit two folders below the package's root.
  compiled[version] ??= createRequire(import.meta.url)(`../../dist/validators/v${version}.cjs`)(isAbsolute) as Compiled;
  return compiled[version];
}

function run(validate: Validator, root: Json | undefined, name: string): readonly Problem[] {
  if (validate(root)) return NO_PROBLEMS;
  const problems = new Map<string, Problem>();
  for (const failure of validate.errors) {
    const { keyword, instancePath, params } = failure;
    // These only sum up the failures before them.
    if (keyword === "if" || keyword === "propertyNames") continue;
    const keys = instancePath.split("/").slice(1);
    const field = params.missingProperty ?? params.additionalProperty;
    const steps = keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    if (typeof field === "string") steps.push(field);
    const value = valueAt(root, steps);
    if (typeof value === "string" && value.includes(ANY_VALUE)) continue;
    if (isExactNumber(value) && /number|integer/.test(String(params.type))) continue;
    const path = name + steps.map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`)).join("");
    if (!problems.has(path))
      problems.set(path, { kind: KINDS[keyword] ?? "invalid", path, value, expected: expectationOf(failure) });
  }
  return [...problems.values()];
}

function expectationOf({ keyword, params }: SchemaFault): string {
  if (keyword === "type") return `of type ${[params.type].flat().join(" or ")}`;
  if (keyword === "enum") return `one of ${[params.allowedValues].flat().join(", ")}`;
  if (keyword === "const") return JSON.stringify(params.allowedValue);
  if (params.limit === undefined) return "one of the forms that the schema allows";
  return `${keyword.startsWith("min") ? "at least" : "at most"} ${params.limit}${params.comparison ? "" : " long"}`;
}
