import { _, Ajv } from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { transformSync } from "esbuild";
import { flatten } from "./flatten.mjs";

const ERROR_CODE =
  /const err\d+ = \{instancePath:?([^;]*?),keyword:("[^"]+"),params:(\{[^{}]*\})\};if\(vErrors === null\)\{[^}]*\}else \{[^}]*\}/g;
const SENDERS = { agent: "host", client: "agent", protocol: "either", proxy: "either" };

/** Compiles one version's schema into a CommonJS module. harness/protocol/schema.ts describes what it exports. */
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
  ajv.addKeyword({ keyword: "choose", code: chooseCode });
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
    // The rest shrinks the code to load: no path into the schema, and less ceremony for each error.
    .replace(/schemaPath:"[^"]*",|,parentData:\w+,parentDataProperty:[^,]+,rootData/g, "")
    .replace(/, parentData, parentDataProperty, rootData=data/g, "")
    // The path is all that is left of the second argument, so it needs no object around it.
    .replaceAll('{instancePath=""}={}', 'instancePath=""')
    .replace(/, \{instancePath(?::([^{};]*))?\}\)/g, (_match, path) => `, ${path ?? "instancePath"})`)
    .replace(
      ERROR_CODE,
      (_match, path, keyword, params) => `vErrors = fail(vErrors, ${path || "instancePath"}, ${keyword}, ${params});`,
    );
  const table = JSON.stringify(methods).replace(/"(\w+(?:Request|Response|Notification))"/g, "exported.$1");
  // At the top level, the validators are scanned once and not twice.
  const code = `let isAbsolute;
    const exported = {};
    const append = (list, more) => { for (const item of more) list.push(item); return list; };
    const fail = (list, instancePath, keyword, params) => append(list ?? [], [{ instancePath, keyword, params }]);
    ${validators.replaceAll("exports.", "exported.")};
    module.exports = (given) => {
      isAbsolute = given;
      return { error: exported.Error, methods: new Map(Object.entries(${table})) };
    };`;
  return transformSync(code, { minify: true, format: "cjs" }).code;
}

function chooseCode(context) {
  const { gen, schema, data } = context;
  const branch = (schemaProp) => () => context.subschema({ keyword: "choose", schemaProp }, gen.name("valid"));
  const pieces = schema.test.split("$");
  const test = _(pieces, ...pieces.slice(1).fill(data));
  gen.if(test, branch("whenMet"), branch("otherwise"));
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
