// The model and the user see every key as the same mask, and may hand back an edited text that still has it.
import { MASK } from '../config/keys.ts';
import { escapeRegExp } from '../text/regexp.ts';

/** A mask, and what surrounds it. */
interface Slot {
  /** Its line, and its place among that line's masks. */
  line: string;
  /** The word before it, such as `API_KEY`. */
  name: string;
  /** The lines above that are not blank, nearest first. */
  above: string[];
}

const LINES_COMPARED = 20;

/** Matches `masked` as it really is: with a key, or the mask's own words, at each mask. Give `keys` longest first. */
export function unmaskedPattern(masked: string, keys: readonly string[]): RegExp {
  const any = `(?:${[...keys, MASK].map(escapeRegExp).join('|')})`;
  return new RegExp(masked.split(MASK).map(escapeRegExp).join(any), 'g');
}

function slotsIn(masked: string): Slot[] {
  const lines = masked.split('\n').flatMap((line) => line.trim() || []);
  return lines.flatMap((line, at) =>
    line
      .split(MASK)
      .slice(0, -1)
      .map((before, index) => ({
        line: `${index} ${line}`,
        name: /[\w-]+(?=\W*$)/.exec(before.slice(-100))?.[0] ?? '',
        above: lines.slice(Math.max(0, at - LINES_COMPARED), at).reverse(),
      })),
  );
}

function onlyValue(slots: readonly { value: string }[]): string | undefined {
  return slots.every(({ value }) => value === slots[0]?.value) ? slots[0]?.value : undefined;
}

/**
 * `edited` with each mask replaced by what `original` has there, which is a key or the mask's own words. A mask is
 * known by its line, or else by the name before it. With `allowsRenaming`, one that is neither may be the one value that
 * `edited` has no other place for. Undefined if any mask can't be traced to exactly one value.
 */
export function restoreMasks(
  edited: string,
  original: string,
  keys: readonly string[],
  allowsRenaming: boolean,
): string | undefined {
  const pattern = unmaskedPattern(MASK, keys);
  const values = original.match(pattern) ?? [];
  const olds = slotsIn(original.replace(pattern, MASK)).map((slot, at) => ({ ...slot, value: values[at] ?? MASK }));
  const slots = slotsIn(edited);
  const unclaimed = new Set(olds);
  const traced: (string | undefined)[] = [];

  for (const slot of slots) {
    const by = olds.some(({ line }) => line === slot.line) ? 'line' : 'name';
    const isAlike = (other: Slot): boolean => slot[by] !== '' && other[by] === slot[by];
    let candidates = olds.filter(isAlike);
    if (candidates.length && onlyValue(candidates) === undefined) {
      // Such as `token = …` in two sections. If one was added or removed, the lines above may have shifted too.
      const hasShifted = slots.filter(isAlike).length !== candidates.length;
      if (hasShifted) return undefined;
      for (let up = 0; up < LINES_COMPARED && onlyValue(candidates) === undefined; up++)
        candidates = candidates.filter(({ above }) => above[up] === slot.above[up]);
      if (onlyValue(candidates) === undefined) return undefined;
    }
    for (const candidate of candidates) unclaimed.delete(candidate);
    traced.push(onlyValue(candidates));
  }

  const untraced = traced.filter((value) => value === undefined).length;
  const renamed = allowsRenaming && untraced <= unclaimed.size ? onlyValue([...unclaimed]) : undefined;
  if (untraced && renamed === undefined) return undefined;
  return edited.replaceAll(MASK, () => traced.shift() ?? renamed ?? MASK);
}
