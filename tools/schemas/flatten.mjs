// Rewrites the SDK's definitions so that a validator reports one error for one bad field. As shipped, a union
// reports the errors of all its branches. Here each union first picks the branch that the value means to be.

const LIMITS = ["type", "const", "enum", "minimum", "maximum", "minLength", "maxLength", "minItems"];
const MARKS = ["absolutePath", "reservedValue"];
const CONDITIONS = ["if", "then", "propertyNames"];
const IS_OBJECT = '$ && typeof $ === "object" && !Array.isArray($)';
const NOTHING = { properties: {}, required: [], unions: [] };

/**
 * Returns the definitions in a form that also marks three things which the schema only describes: `absolutePath`,
 * `reservedValue` (an open enum's unknown value) and `additionalProperties` (a field that is not defined).
 */
export function flatten(definitions) {
  const resolve = ({ $ref }) => definitions[$ref.split("/").at(-1)];

  function convert(schema) {
    if (typeof schema === "boolean") return schema;
    const only = schema.allOf?.length === 1 && !schema.properties ? schema.allOf[0] : schema;
    if (only.$ref) return resolve(only).type === "string" ? convert(resolve(only)) : { $ref: only.$ref };
    const branches = schema.anyOf ?? schema.oneOf;
    if (schema.properties || branches?.every(isShape)) return convertObject(merge(NOTHING, schema));
    if (branches) return convertUnion(branches);
    const result = pick(schema, [...LIMITS, ...MARKS]);
    if (schema.items) result.items = convert(schema.items);
    if (typeof schema.additionalProperties === "object")
      result.additionalProperties = convert(schema.additionalProperties);
    return result;
  }

  function isShape(schema) {
    const target = schema.$ref ? resolve(schema) : schema;
    return Boolean(target.properties ?? target.allOf?.some(isShape));
  }

  /** A union of values that are not all objects: a nullable, an enum, or lists of different things. */
  function convertUnion(branches) {
    const others = branches.filter((branch) => branch.type !== "null");
    if (others.length < branches.length) return choose("$ === null", true, convertUnion(others));
    if (branches.length === 1) return convert(branches[0]);
    const known = branches.filter((branch) => "const" in branch).map((branch) => branch.const);
    if (known.length === branches.length) return { enum: known };
    if (known.length > 0)
      return branches[0].type === "string" ? { type: "string", reservedValue: known } : { type: branches[0].type };
    if (branches.every((branch) => branch.items)) {
      const [first, second] = branches;
      const mark = ownKey(second.items, [first.items]);
      return choose(
        `Array.isArray($) && $.some((item) => item?.${mark} !== undefined)`,
        convert(second),
        convert(first),
      );
    }
    return { not: { not: { anyOf: branches.map(convert) } } };
  }

  /** Gathers the fields that apply to one object through `$ref` and `allOf`. */
  function merge(shape, schema) {
    if (schema.$ref) return merge(shape, resolve(schema));
    const union = schema.anyOf ?? schema.oneOf;
    return (schema.allOf ?? []).reduce(merge, {
      properties: { ...shape.properties, ...schema.properties },
      required: [...new Set([...shape.required, ...(schema.required ?? [])])],
      unions: union ? [...shape.unions, union] : shape.unions,
      open: shape.open || schema.title === "other",
      conditions: { ...shape.conditions, ...pick(schema, CONDITIONS) },
    });
  }

  function convertObject(shape) {
    const [union, ...unions] = shape.unions;
    if (union) return choose(IS_OBJECT, convertVariants({ ...shape, unions }, union), { type: "object" });
    const properties = Object.entries(shape.properties).map(([key, value]) => [key, convert(value)]);
    return {
      type: "object",
      required: shape.required,
      properties: Object.fromEntries(properties),
      ...(shape.open ? {} : { additionalProperties: false }),
      ...shape.conditions,
    };
  }

  function convertVariants(shape, union) {
    const tagOf = ({ properties = {} }) => Object.keys(properties).find((key) => properties[key].const !== undefined);
    const tag = union.map(tagOf).find(Boolean);
    const known = union.flatMap((branch) => branch.properties?.[tag]?.const ?? []);
    const base = tag ? { ...shape, properties: { [tag]: true, ...shape.properties } } : shape;
    const closed = known.length === union.length && { required: [tag], properties: { [tag]: { enum: known } } };
    return union.reduceRight((otherwise, branch) => {
      const tagSchema = branch.properties?.[tag];
      const merged = merge(base, branch);
      const others = union.filter((other) => other !== branch);
      let test = `$.${tag} === ${JSON.stringify(tagSchema?.const)}`;
      if (tagSchema?.const !== undefined) merged.properties[tag] = true;
      else if (tagSchema?.type === "string") {
        test = `typeof $.${tag} === "string"`;
        merged.properties[tag] = { type: "string", reservedValue: known };
      } else test = `$.${ownKey(branch, others)} !== undefined`;
      return otherwise ? choose(test, convertObject(merged), otherwise) : convertObject(merged);
    }, closed);
  }

  /** A field that `branch` requires and the other branches do not. */
  function ownKey(branch, others) {
    const taken = others.flatMap((other) => merge(NOTHING, other).required);
    return merge(NOTHING, branch).required.find((key) => !taken.includes(key));
  }

  return Object.fromEntries(Object.entries(definitions).map(([name, schema]) => [name, convert(schema)]));
}

/** Like `if`, but the test is JavaScript on the value `$`, which is several times quicker and smaller. */
function choose(test, whenMet, otherwise) {
  return { choose: { test, whenMet, otherwise } };
}

function pick(schema, keys) {
  return Object.fromEntries(keys.filter((key) => key in schema).map((key) => [key, schema[key]]));
}
