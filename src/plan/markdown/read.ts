import type { Draft, DraftItem } from '../draft.ts';
import { statusOfMarker } from '../markers.ts';
import { blocksOf, frontMatterOf, type Block } from './blocks.ts';
import { regrouped } from './heading-steps.ts';
import { readOrder } from './order.ts';
import { outlineOf, type Outline } from './outline.ts';
import { planChecksIn } from './plan-checks.ts';
import { headingStepsIn, sectionsOf, type Section } from './sections.ts';
import { StepReader } from './steps.ts';
import { taskTagsIn } from './task-tags.ts';
import { tasksOf } from './tasks.ts';
import { todosIn } from './todos.ts';
import { unreadWork } from './unread.ts';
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

function titleOf(blocks: readonly Block[]): string | undefined {
  const [top, other] = blocks.filter((block) => block.kind === 'heading' && block.level === 1);
  return other ? undefined : top?.source.replace(/^ *#+\s|\s#+ *$/g, '').trim();
}

function inLineOrder<Item extends { line: number }>(...lists: Item[][]): Item[] {
  return lists.flat().sort((a, b) => a.line - b.line);
}

export function readDraft(markdown: string): ParsedPlan {
  const { blocks, ...tags } = taskTagsIn(markdown, blocksOf(markdown));
  const todos = todosIn(frontMatterOf(markdown));
  const treeOf = ({ entries }: Outline): Section =>
    sectionsOf(todos.entries.concat(tags.entries.length ? inLineOrder(tags.entries, entries) : entries));
  let outline = outlineOf(blocks);
  const root = treeOf(outline);
  const headings = headingStepsIn(root);
  const stepLines = new Set(headings.steps.flatMap(({ heading }) => heading?.line ?? []));
  if (stepLines.size) outline = outlineOf(blocks, stepLines);
  const reader = new StepReader();
  const tasks = tasksOf(regrouped(stepLines.size ? treeOf(outline) : root, stepLines), reader);
  const items = tasks.flatMap((task): DraftItem[] => [task, ...task.steps]);
  const order = readOrder(tasks, blocks, reader);
  const own = planChecksIn(blocks);
  // To-dos and tags are all of the work, and the rest of such a file describes them.
  const unread = todos.entries.length || tags.entries.length ? [] : unreadWork(root, headings, blocks, items);
  return {
    title: titleOf(blocks),
    tasks,
    tick: commonestTick(items),
    checks: [...new Set(own.checks)],
    warnings: inLineOrder(
      warningsOf(blocks, items),
      unread,
      ...[todos, tags, outline, reader, order, own].map((of) => of.warnings),
    ),
    errors: inLineOrder(order.errors),
  };
}

/** What the last `plan` fence of a reply holds. */
export function planFenceIn(reply: string): string | undefined {
  return blocksOf(reply)
    .flatMap((block) => (block.kind === 'fence' && block.language === 'plan' ? [block.content] : []))
    .at(-1);
}
