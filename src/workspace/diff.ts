import { structuredPatch, type StructuredPatchHunk } from 'diff';

// Finding the smallest diff takes time in the square of its size, and the engine waits meanwhile.
const MOST_EDITS = 1500;

export interface Diff {
  /** The hunks of a unified diff, a line each. */
  lines: string[];
  added: number;
  removed: number;
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function marked(sign: string, lines: string[]): string[] {
  return lines.flatMap((line) =>
    line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
  );
}

/** Everything from the first line that differs to the last, as removed and then added. */
function oneHunk(before: string, after: string): StructuredPatchHunk {
  const [old, now] = [linesOf(before), linesOf(after)];
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  while (Math.min(old.length, now.length) > same && old.at(-1) === now.at(-1))
    for (const side of [old, now]) side.pop();
  return {
    oldStart: same + 1,
    oldLines: old.length - same,
    newStart: same + 1,
    newLines: now.length - same,
    lines: [...marked('-', old.slice(same)), ...marked('+', now.slice(same))],
  };
}

const range = (start: number, count: number): string => `${count ? start : start - 1},${count}`;

export function diffOf(before: string, after: string, context = 3): Diff {
  const patch = structuredPatch('', '', before, after, '', '', { context, maxEditLength: MOST_EDITS });
  const lines = (patch?.hunks ?? [oneHunk(before, after)]).flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { lines, added: count('+'), removed: count('-') };
}
