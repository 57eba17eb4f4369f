/** A copy of a JSON value with every string changed. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_name, item: unknown) =>
    typeof item === 'string' ? change(item) : item,
  ) as Value;
}
