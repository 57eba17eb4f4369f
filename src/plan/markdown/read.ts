import type { Draft, DraftItem } from '../draft.ts';
import { statusOfMarker } from '../markers.ts';
import { blocksOf } from './blocks.ts';
import { warningsOf, type Warning } from './warnings.ts';
import { outlineOf } from './outline.ts';
import { tasksOf } from './tasks.ts';

export interface ParsedPlan extends Draft {
  warnings: Warning[];
}

function commonestTick(items: readonly DraftItem[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { checkbox } of items) {
    if (checkbox && statusOfMarker(checkbox) === 'COMPLETED') counts.set(checkbox, (counts.get(checkbox) ?? 0) + 1);
  }
  const tick = [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
  return tick === 'x' ? undefined : tick;
}

export function readDraft(markdown: string): ParsedPlan {
  const blocks = blocksOf(markdown);
  const outline = outlineOf(blocks);
  const tasks = tasksOf(outline.entries);
  const items = tasks.flatMap((task): DraftItem[] => [task, ...task.steps]);
  return { tasks, tick: commonestTick(items), warnings: warningsOf(blocks, outline, items) };
}

/** What the last `plan` fence of a reply holds. */
export function planFenceIn(reply: string): string | undefined {
  return blocksOf(reply)
    .flatMap((block) => (block.kind === 'fence' && block.language === 'plan' ? [block.content] : []))
    .at(-1);
}
