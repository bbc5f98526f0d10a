import { isObject, type Json } from "../wire/json.ts";

/** Replaces each `{name}` that `values` has, in every string of `template`. Other braces stay. */
export function fillTemplate<Template extends Json | undefined>(
  template: Template,
  values: Record<string, string>,
): Template {
  if (typeof template === "string") {
    const fill = (whole: string, name: string): string => (Object.hasOwn(values, name) ? `${values[name]}` : whole);
    return template.replace(/\{(\w+)\}/g, fill) as Template;
  }
  if (Array.isArray(template)) return template.map((item) => fillTemplate(item, values)) as Template;
  if (!isObject(template)) return template;
  const filled = Object.entries(template).map(([key, value]) => [key, fillTemplate(value, values)]);
  return Object.fromEntries(filled);
}
