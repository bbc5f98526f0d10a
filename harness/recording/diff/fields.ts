import { roundExact } from "../../wire/exact-json.ts";
import { asObject, isObject, type Json, valueAt } from "../../wire/json.ts";

export interface FieldChange {
  /** Each part as it is printed: `.key`, `[3]` or `[name]`. */
  path: string[];
  before: Json | undefined;
  after: Json | undefined;
}

type SameText = (before: string, after: string) => boolean;

const ANYTHING = "{{any}}";

// Modes, options, commands and the like are matched by name, so that one new entry is one difference.
const NAMING_KEYS = ["id", "configId", "optionId", "modelId", "value", "name", "group"];

/** The smallest parts in which two values differ. */
export function fieldChanges(before: Json | undefined, after: Json | undefined, sameText: SameText): FieldChange[] {
  const changes: FieldChange[] = [];
  const path: string[] = [];

  function descend(part: string, old: Json | undefined, now: Json | undefined): void {
    path.push(part);
    compare(old, now);
    path.pop();
  }

  function compare(old: Json | undefined, now: Json | undefined): void {
    if ((old === ANYTHING && now !== undefined) || (now === ANYTHING && old !== undefined)) return;
    if (Array.isArray(old) && Array.isArray(now)) compareLists(old, now);
    else if (isObject(old) && isObject(now)) {
      for (const key of new Set([...Object.keys(old), ...Object.keys(now)])) {
        descend(`.${key}`, valueAt(old, [key]), valueAt(now, [key]));
      }
    } else if (!sameScalar(old, now)) changes.push({ path: [...path], before: old, after: now });
  }

  /** 1 and 1.0 are one number. */
  function sameScalar(old: Json | undefined, now: Json | undefined): boolean {
    return typeof old === "string" && typeof now === "string"
      ? sameText(old, now)
      : roundExact(old) === roundExact(now);
  }

  function compareLists(old: Json[], now: Json[]): void {
    const key = NAMING_KEYS.find((candidate) => names(old, candidate) && names(now, candidate));
    const [oldByName, nowByName] = [byName(old, key), byName(now, key)];
    for (const name of new Set([...oldByName.keys(), ...nowByName.keys()])) {
      descend(`[${name}]`, oldByName.get(name), nowByName.get(name));
    }
    const oldOrder = [...oldByName.keys()].filter((name) => nowByName.has(name));
    const nowOrder = [...nowByName.keys()].filter((name) => oldByName.has(name));
    if (oldOrder.some((name, index) => name !== nowOrder[index])) {
      changes.push({ path: [...path, " (order)"], before: oldOrder, after: nowOrder });
    }
  }

  compare(before, after);
  return changes;
}

/** Whether `key` gives each entry a lasting name of its own. */
function names(list: Json[], key: string): boolean {
  const values = list.map((entry) => asObject(entry)[key]);
  const isName = (value: Json | undefined): boolean => typeof value === "string" && /^[^{]{1,80}$/.test(value);
  return values.every(isName) && new Set(values).size === list.length;
}

function byName(list: Json[], key: string | undefined): Map<string, Json> {
  return new Map(list.map((entry, index) => [String(key ? asObject(entry)[key] : index), entry]));
}
