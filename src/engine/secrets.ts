import { hideKeys, keysOf } from '../config/keys.ts';
import type { Invocation } from '../protocol/intents.ts';
import { mapStrings } from '../text/json.ts';

/** Holding back every "s" that might begin "sk-…" would make a reply stutter, and this much gives nothing away. */
const HARMLESS_LENGTH = 3;
/** Text that has this much of a key's beginning is that key, and no coincidence. */
const IDENTIFYING_LENGTH = 12;

/** Keeps keys out of everything that is stored or shown. */
export class Secrets {
  /** Longest first, since one key may hold another. */
  private keys: string[] = [];
  /** How each key begins, as JSON has it. */
  private prefixes: string[] = [];

  learn(invocation: Pick<Invocation, 'settings' | 'env'>): void {
    this.keys = [...new Set([...this.keys, ...keysOf(invocation)])].sort((a, b) => b.length - a.length);
    this.prefixes = this.keys.map((key) => JSON.stringify(key.slice(0, IDENTIFYING_LENGTH)).slice(1, -1));
  }

  mask(text: string): string {
    const masked = hideKeys(text, this.keys);
    // A title or a node's name may be cut off inside a key.
    const cut = this.trailingKeyPrefix(masked.slice(0, Math.max(0, masked.lastIndexOf('…'))));
    return cut.length < IDENTIFYING_LENGTH ? masked : hideKeys(masked, [cut]);
  }

  /** Only strings are masked, so that a key which looks like a number or an escape can't break the line. */
  encodeLine(value: unknown): string {
    const json = JSON.stringify(value);
    const isClean = !this.prefixes.some((prefix) => json.includes(prefix));
    return `${isClean ? json : JSON.stringify(mapStrings(value, (text) => this.mask(text)))}\n`;
  }

  /** For text that is still growing: masked, and without an end that may turn out to be a key. */
  maskUnfinished(text: string): string {
    return this.streamMasker()(text);
  }

  /** Gives a function that takes a text's pieces in order, and returns what may be shown after each. */
  streamMasker(): (piece: string) => string {
    let begun = '';
    return (piece) => {
      const shown = begun.slice(0, HARMLESS_LENGTH);
      const text = this.mask(begun + piece);
      begun = this.trailingKeyPrefix(text);
      const safe = text.slice(0, text.length - begun.length + HARMLESS_LENGTH);
      return safe.startsWith(shown) ? safe.slice(shown.length) : safe;
    };
  }

  /** The longest end of `text` with which a key begins. */
  private trailingKeyPrefix(text: string): string {
    for (let start = Math.max(0, text.length - (this.keys[0]?.length ?? 0)); start < text.length; start++) {
      const end = text.slice(start);
      if (this.keys.some((key) => key.startsWith(end))) return end;
    }
    return '';
  }
}
