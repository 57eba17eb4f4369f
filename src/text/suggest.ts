import { distance } from 'fastest-levenshtein';

/** ` Did you mean x?`, to end a sentence about an unknown name with; empty if no known name is near. */
export function didYouMean(name: string, known: readonly string[]): string {
  const typed = name.toLowerCase();
  const near = known
    .map((candidate) => ({ candidate, gap: distance(typed, candidate.toLowerCase()) }))
    .filter(
      ({ candidate, gap }) => gap <= Math.max(2, typed.length / 3) || (typed.length > 2 && candidate.includes(typed)),
    )
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 3);
  return near.length ? ` Did you mean ${near.map(({ candidate }) => candidate).join(' or ')}?` : '';
}

/** Whether one letter is wrong, missing or extra, or two are swapped. Among very short words that says nothing. */
export function isSlip(typed: string, meant: string): boolean {
  const sorted = (word: string): string => word.split('').sort().join('');
  const gap = distance(typed, meant);
  return (gap === 1 && meant.length > 3) || (gap === 2 && sorted(typed) === sorted(meant));
}
