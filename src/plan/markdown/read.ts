import type { Draft, DraftItem } from '../draft.ts';
import { isKnownMarker, statusOfMarker } from '../markers.ts';
import { blocksOf } from './blocks.ts';
import { outlineOf } from './outline.ts';
import { tasksOf } from './tasks.ts';

export interface Reading extends Draft {
  /** What was read in a way that its author may not expect. */
  doubts: { line: number; text: string }[];
}

function commonestTick(items: readonly DraftItem[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { checkbox } of items) {
    if (checkbox && statusOfMarker(checkbox) === 'COMPLETED') counts.set(checkbox, (counts.get(checkbox) ?? 0) + 1);
  }
  const tick = [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
  return tick === 'x' ? undefined : tick;
}

export function readDraft(markdown: string): Reading {
  const { entries, strayChecks } = outlineOf(blocksOf(markdown));
  const tasks = tasksOf(entries);
  const items = tasks.flatMap((task): DraftItem[] => [task, ...task.steps]);
  const doubts = [
    ...strayChecks.map((line) => ({ line, text: 'this check is under no step, so it never runs. Indent it.' })),
    ...items
      .filter(({ checkbox }) => checkbox && !isKnownMarker(checkbox))
      .map(({ line = 0, checkbox, text }) => ({
        line,
        text: `[${checkbox}] is no known marker, so "${text}" is open.`,
      })),
  ];
  return { tasks, tick: commonestTick(items), doubts: doubts.sort((a, b) => a.line - b.line) };
}

/** What the last `plan` fence of a reply holds. */
export function planFenceIn(reply: string): string | undefined {
  return blocksOf(reply)
    .flatMap((block) => (block.kind === 'fence' && block.language === 'plan' ? [block.content] : []))
    .at(-1);
}
