import { Refusal } from '../../machines/refusal.ts';
import { envFileSecrets } from '../config/env-files.ts';
import { MASK, hideKeys, isMaskable, keysOf } from '../config/keys.ts';
import type { Invocation } from '../protocol/intents.ts';
import { mapStrings } from '../text/json.ts';
import { restoreMasks, unmaskedPattern } from './unmask.ts';

/** Holding back every "s" that might begin "sk-…" would make a reply stutter, and this much gives nothing away. */
const HARMLESS_LENGTH = 3;
/** Text that has this much of a key's beginning is that key, and no coincidence. */
const IDENTIFYING_LENGTH = 12;

export const UNTRACEABLE = `"${MASK}" stands for a key, and is not its value, so nothing was done.`;

/** Whether `original` really holds the mask's words, and `edited` puts them over nothing, such as a key of an earlier run. */
function keepsOnlyWords(edited: string, original: string): boolean {
  const others = original.split('\n').filter((line) => !line.includes(MASK));
  const labels = edited.split('\n').flatMap((line) => (line.includes(MASK) ? (line.split(MASK)[0] ?? '') : []));
  const overwrites = (label: string): boolean =>
    /[=:]\W*$/.test(label) && others.some((line) => line.startsWith(label));
  return original.includes(MASK) && !labels.some(overwrites);
}

/** Keeps keys out of everything that is stored or shown, and their masks out of everything that runs or is written. */
export class Secrets {
  /** Whether a mask in this session may stand for a key. Until then, it is only words. */
  hasMasked = false;
  /** The keys that this engine has masked somewhere. */
  private readonly hidden = new Set<string>();
  /** The real texts behind a masked one, for commands and plans that may come back as they were shown. */
  private readonly originals = new Map<string, Set<string>>();
  /** Longest first, since one key may hold another. */
  keys: readonly string[] = [];
  /** The secrets of the project's files, also those that are too plain to mask. */
  inFiles: readonly string[] = [];
  /** How each key begins, as JSON has it. */
  private prefixes: string[] = [];

  learn(invocation: Pick<Invocation, 'settings' | 'env'>): void {
    this.add(keysOf(invocation));
  }

  /** The secrets in the project's `.env` files, as those are now. */
  learnFiles(project: string): void {
    this.inFiles = envFileSecrets(project);
    this.add(this.inFiles.filter(isMaskable));
  }

  /** Such as the tokens of another agent's login. */
  add(keys: readonly string[]): void {
    this.keys = [...new Set([...this.keys, ...keys])].sort((a, b) => b.length - a.length);
    this.prefixes = this.keys.map((key) => JSON.stringify(key.slice(0, IDENTIFYING_LENGTH)).slice(1, -1));
  }

  mask(text: string): string {
    const masked = hideKeys(text, this.keys);
    if (masked !== text) {
      this.hasMasked = true;
      for (const key of this.keys) if (text.includes(key)) this.hidden.add(key);
    }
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

  /** Vouches for every string in `value` as real text, so that `unmask` can give it back. */
  remember(value: unknown): void {
    const json = JSON.stringify(value);
    if (![MASK, ...this.prefixes].some((part) => json.includes(part))) return;
    mapStrings(value, (text) => {
      const masked = hideKeys(text, this.keys);
      if (masked.includes(MASK)) this.originals.set(masked, (this.originals.get(masked) ?? new Set()).add(text));
      return text;
    });
  }

  /**
   * The real text of a command or an argument, or undefined if a mask in it can't be traced. Only a whole remembered
   * text is given back, since a key that was filled into any command could be sent anywhere.
   */
  unmask(text: string): string | undefined {
    if (!text.includes(MASK)) return text;
    const known = this.originals.get(hideKeys(text, this.keys));
    if (known?.has(text)) return text;
    if (known) return known.size === 1 ? [...known][0] : undefined;
    return this.hasMasked ? undefined : text;
  }

  /** For what leaves Wilk as it is, such as an address or an MCP call's arguments. */
  refuseMasks(value: unknown): void {
    if (this.hasMasked && JSON.stringify(value).includes(MASK))
      throw new Refusal(`${UNTRACEABLE} Ask the user to give the value another way.`);
  }

  /** An edit of `original`, which is `whole` or a part of it, with its keys put back. See `restoreMasks`. */
  restore(edited: string, original: string, whole = original): string | undefined {
    if (!edited.includes(MASK)) return edited;
    const hasKeys = this.keys.some((key) => whole.includes(key));
    if (!hasKeys && (!this.hasMasked || keepsOnlyWords(edited, whole))) return edited;
    // A mask under a new name might otherwise be a key that was seen somewhere else.
    const allowsRenaming = [...this.hidden].every((key) => whole.includes(key));
    return restoreMasks(edited, original, this.keys, allowsRenaming);
  }

  /** The different parts of `text` that are shown as `masked`. */
  findUnmasked(masked: string, text: string): Set<string> {
    return new Set(text.match(unmaskedPattern(masked, this.keys)));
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
