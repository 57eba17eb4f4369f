const MOST_ENTRIES = 200;

/** Keeps what was made for the latest keys, while its inputs stay the same. A long session uses no more memory. */
export class RecentCache<Key, Value> {
  private readonly entries = new Map<Key, { inputs: unknown[]; value: Value }>();

  get(key: Key, inputs: unknown[], make: () => Value): Value {
    const cached = this.entries.get(key);
    if (cached?.inputs.every((input, index) => input === inputs[index])) return cached.value;
    if (this.entries.size >= MOST_ENTRIES) this.entries.delete(this.entries.keys().next().value as Key);
    const value = make();
    this.entries.set(key, { inputs, value });
    return value;
  }
}
