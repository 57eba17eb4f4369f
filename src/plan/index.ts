// `wilk/plan`. What is exported here is public for good, and none of it may need Node.
import { loadPlan } from './load.ts';
import { readDraft } from './markdown/read.ts';
import { shownPlan, type Plan } from './public.ts';

export { Refusal } from '../../machines/refusal.ts';
export { formatPlan, type FormatOptions } from './format.ts';
export type { FileLink, Phase, PlanStatus } from './model.ts';
export type { Plan, Step, Task } from './public.ts';
export type { CheckChange } from './revise.ts';
export { PlanStore, type PlanListeners, type PlanStoreOptions } from './store.ts';

/** Reads Markdown as a plan. Text with no items gives a plan with no tasks. */
export function parsePlan(markdown: string): Plan {
  return shownPlan(loadPlan(readDraft(markdown), Date.now()));
}
