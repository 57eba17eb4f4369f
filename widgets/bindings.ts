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

export function hintsOf<Context>(table: readonly Binding<Context>[], context: Context): Hint[] {
  const taken = new Set<string>();
  return table.flatMap((binding): Hint[] => {
    const { keys, hint } = binding;
    const [first = ''] = keys;
    if (!applies(binding, context) || taken.has(first)) return [];
    for (const key of keys) taken.add(key);
    const word = typeof hint === 'function' ? hint(context) : hint;
    const labels = keys.map(keyLabel);
    const label = labels.every(({ length }) => length === 1)
      ? labels.join('').toLowerCase()
      : keyLabel(first).toLowerCase();
    return word ? [[label.replace(/^ctrl\+(.)$/, (_, letter: string) => `^${letter.toUpperCase()}`), word]] : [];
  });
}
