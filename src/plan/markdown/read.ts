import type { Draft, DraftItem } from '../draft.ts';
import { statusOfMarker } from '../markers.ts';
import { blocksOf, frontMatterOf } from './blocks.ts';
import { readOrder } from './order.ts';
import { outlineOf } from './outline.ts';
import { planChecksIn } from './plan-checks.ts';
import { StepReader } from './steps.ts';
import { tasksOf } from './tasks.ts';
import { todosIn } from './todos.ts';
import { warningsOf, type Warning } from './warnings.ts';

export interface ParsedPlan extends Draft {
  warnings: Warning[];
  /** Mistakes for which a file is refused. The draft is as it would be without those lines. */
  errors: Warning[];
}

function commonestTick(items: readonly DraftItem[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { checkbox } of items) {
    if (checkbox && statusOfMarker(checkbox) === 'COMPLETED') counts.set(checkbox, (counts.get(checkbox) ?? 0) + 1);
  }
  const tick = [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
  return tick === 'x' ? undefined : tick;
}

function inLineOrder<Item extends { line: number }>(...lists: Item[][]): Item[] {
  return lists.flat().sort((a, b) => a.line - b.line);
}

export function readDraft(markdown: string): ParsedPlan {
  const blocks = blocksOf(markdown);
  const todos = todosIn(frontMatterOf(markdown));
  const outline = outlineOf(blocks);
  const reader = new StepReader();
  const tasks = tasksOf([...todos.entries, ...outline.entries], reader);
  const items = tasks.flatMap((task): DraftItem[] => [task, ...task.steps]);
  const order = readOrder(tasks, blocks, reader);
  const own = planChecksIn(blocks);
  return {
    tasks,
    tick: commonestTick(items),
    checks: [...new Set(own.checks)],
    warnings: inLineOrder(warningsOf(blocks, items), ...[todos, outline, reader, order, own].map((of) => of.warnings)),
    errors: inLineOrder(order.errors),
  };
}

/** What the last `plan` fence of a reply holds. */
export function planFenceIn(reply: string): string | undefined {
  return blocksOf(reply)
    .flatMap((block) => (block.kind === 'fence' && block.language === 'plan' ? [block.content] : []))
    .at(-1);
}
