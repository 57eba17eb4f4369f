import type { Key } from './terminal/keyboard.ts';

/** One row of a key table, which drives key handling, the footer, the help and the docs alike. */
export interface Binding<Context> {
  keys: string[];
  about: string;
  /** Its word in the footer, if it should be listed there now. */
  hint?: string | ((context: Context) => string | false | undefined);
  when?(context: Context): boolean;
  run(context: Context, key: string): unknown;
}

const NAMES: Record<string, string> = {
  up: '↑',
  down: '↓',
  left: '←',
  right: '→',
  pageup: 'PgUp',
  pagedown: 'PgDn',
  escape: 'Esc',
};

export function keyLabel(key: string): string {
  return key.replace(/[a-z]+/g, (name) => NAMES[name] ?? name.charAt(0).toUpperCase() + name.slice(1));
}

const applies = <Context>(binding: Binding<Context>, context: Context): boolean => binding.when?.(context) ?? true;

/** Runs the first binding that has this key and applies now. */
export function handleKey<Context>(table: readonly Binding<Context>[], context: Context, { name }: Key): boolean {
  const binding = table.find((candidate) => candidate.keys.includes(name) && applies(candidate, context));
  binding?.run(context, name);
  return binding !== undefined;
}

export type Hint = readonly [keys: string, word: string];

const footerLabels = new WeakMap<readonly string[], string>();

/** Such as `↑↓`, `enter` or `^C`. It is kept, since every frame asks for it. */
function footerLabel(keys: readonly string[]): string {
  const known = footerLabels.get(keys);
  if (known !== undefined) return known;
  const names = keys.map((key) => keyLabel(key).toLowerCase());
  const name = names.every(({ length }) => length === 1) ? names.join('') : (names[0] ?? '');
  const label = name.replace(/^ctrl\+(.)$/, (_, letter: string) => `^${letter.toUpperCase()}`);
  footerLabels.set(keys, label);
  return label;
}

export function hintsOf<Context>(table: readonly Binding<Context>[], context: Context): Hint[] {
  const taken = new Set<string>();
  const hints: Hint[] = [];
  for (const binding of table) {
    const { keys, hint } = binding;
    if (taken.has(keys[0] ?? '') || !applies(binding, context)) continue;
    for (const key of keys) taken.add(key);
    const word = typeof hint === 'function' ? hint(context) : hint;
    if (word) hints.push([footerLabel(keys), word]);
  }
  return hints;
}
