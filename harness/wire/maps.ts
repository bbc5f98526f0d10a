/** Node 21's `Map.groupBy`. */
export function groupBy<Key, Value>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    (groups.get(key) ?? added(groups, key, [])).push(value);
  }
  return groups;
}

/** Sets a key and gives its value, as in `map.get(key) ?? added(map, key, fresh())`. */
export function added<Key, Value>(map: { set(key: Key, value: Value): unknown }, key: Key, value: Value): Value {
  map.set(key, value);
  return value;
}
