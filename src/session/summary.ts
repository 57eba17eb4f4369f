import * as z from 'zod';
import { tally } from '../plan/queries.ts';
import { planTitle } from '../plan/title.ts';
import { oneLine } from '../text/sanitise.ts';
import { countMarks, stepsNeedingYou } from './step-marks.ts';
import type { SessionState } from './state.ts';
import { isBusy } from './tree.ts';

export const sessionSummary = z.object({
  id: z.string(),
  /** Empty until the first turn. */
  title: z.string(),
  cwd: z.string(),
  folderId: z.string().optional(),
  status: z.enum(['running', 'waiting', 'completed', 'failed', 'stopped', 'interrupted']),
  createdAt: z.number(),
  updatedAt: z.number(),
  steps: z.object({ done: z.number(), total: z.number(), proved: z.number().optional() }).optional(),
  /** How many steps have each mark. */
  marks: z.record(z.string(), z.number()).optional(),
  /** How many steps a person has to look at. */
  needsYou: z.number().optional(),
  /** In dollars, over every launch on a branch. */
  cost: z.number().optional(),
  planTitle: z.string().optional(),
  /** The plan's file, if it has one. */
  planFile: z.string().optional(),
  branch: z.string().optional(),
  /** The branch that it started from, and its newest commit that Wilk knows of. */
  base: z.string().optional(),
  tip: z.string().optional(),
  /** The agent that works in place of Wilk's own. */
  agent: z.string().optional(),
  /** The call that runs or waits. */
  activity: z.string().optional(),
});
export type SessionSummary = z.infer<typeof sessionSummary>;

export function summariseSession(state: SessionState): SessionSummary {
  const { id, cwd, status, createdAt, updatedAt, plan } = state;
  const busy = [...state.tree.unfinished].findLast(
    (node) => isBusy(node) && node.kind !== 'task' && node.kind !== 'subtask',
  );
  const activity = busy?.name ?? state.question?.prompt;
  return {
    id,
    title: state.turn ? state.title || 'Untitled' : '',
    cwd,
    folderId: state.folderId,
    status,
    createdAt,
    updatedAt,
    steps: plan && tally(plan.tasks),
    marks: plan && countMarks(plan),
    needsYou: plan && new Set(stepsNeedingYou(plan).concat(state.record.onBranch.stuck?.id ?? [])).size,
    planTitle: plan && oneLine(planTitle(plan), 200),
    cost: state.record.cost,
    planFile: plan?.source?.path,
    branch: state.record.branch,
    base: state.record.onBranch.base,
    tip: state.record.onBranch.tip,
    agent: state.mode?.agent,
    activity: activity && oneLine(activity),
  };
}
