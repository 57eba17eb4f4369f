// The build gives the SDK these in place of Node's own. The first use of either of those loads all of Node's `fetch`,
// which Wilk doesn't use: several megabytes, for as long as the engine lives.

/** As much of `Headers` as the SDK needs for a request's. It gets and deletes by lower-case names. */
export class Headers extends Map<string, string> {
  append(name: string, value: string): void {
    const key = name.toLowerCase();
    this.set(key, this.has(key) ? `${this.get(key)}, ${value}` : value);
  }
}

/** Only ever to the right of `instanceof`, since Wilk uploads nothing. */
export class FormData {}
