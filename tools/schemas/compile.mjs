import { _, Ajv } from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { transformSync } from "esbuild";
import { flatten } from "./flatten.mjs";

const SENDERS = { agent: "host", client: "agent", protocol: "either" };

/**
 * Compiles one version's schema into the body of a function of `isAbsolute`, which returns the validator of an error object and a
 * table of methods. See `Compiled` in harness/protocol/schema.ts.
 */
export function compile({ $defs }) {
  markPaths($defs);
  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    messages: false,
    inlineRefs: false,
    validateSchema: false,
    code: { source: true },
  });
  const whenString = (keyword, fails) =>
    ajv.addKeyword({ keyword, type: "string", code: (context) => context.fail(fails(context)) });
  whenString("absolutePath", ({ data }) => _`!isAbsolute(${data})`);
  whenString("reservedValue", ({ data, schemaCode }) => _`!${schemaCode}.includes(${data}) && ${data}[0] !== "_"`);
  ajv.addSchema({ $id: "acp", $defs: flatten($defs) });

  const methods = {};
  for (const [name, { "x-method": method, "x-side": side }] of Object.entries($defs)) {
    if (!SENDERS[side]) continue;
    const part = name.match(/(Request|Response|Notification)$/)[1].toLowerCase();
    methods[method] ??= { sender: SENDERS[side] };
    methods[method][part] = name;
    if (methods[method].sender !== SENDERS[side]) methods[method].sender = "either";
  }
  const names = ["Error", ...Object.values(methods).flatMap(({ sender, ...parts }) => Object.values(parts))];
  const validators = standaloneCode(ajv, Object.fromEntries(names.map((name) => [name, `acp#/$defs/${name}`])))
    .replaceAll('require("ajv/dist/runtime/ucs2length").default', "((text) => [...text].length)")
    // Ajv copies the list of errors for each bad item of an array, which takes quadratic time.
    .replace(/vErrors\.concat\(([\w.]+)\)/g, "append(vErrors, $1)")
    // The rest halves the code to load: no path into the schema, and less ceremony for each error.
    .replace(/schemaPath:"[^"]*",|,parentData:\w+,parentDataProperty:[^,]+,rootData/g, "")
    .replace(
      /const (err\d+) = (\{[^;]*\});if\(vErrors === null\)\{[^}]*\}else \{[^}]*\}/g,
      "(vErrors ??= []).push($2);",
    );
  const table = JSON.stringify(methods).replace(/"(\w+(?:Request|Response|Notification))"/g, "exports.$1");
  const body = `const exports = {};
    const append = (list, more) => { for (const item of more) list.push(item); return list; };
    ${validators};
    return { error: exports.Error, methods: new Map(Object.entries(${table})) };`;
  return transformSync(body, { minify: true }).code;
}

/** v2 has a type for absolute paths; v1 says so in each field's description. */
function markPaths(definitions) {
  if (definitions.AbsolutePath) definitions.AbsolutePath.absolutePath = true;
  for (const { properties = {} } of Object.values(definitions)) {
    for (const field of Object.values(properties)) {
      if (/absolute/i.test(field.description)) (field.items ?? field).absolutePath = true;
    }
  }
}
