import * as z from 'zod';
import type { Plan } from '../plan/model.ts';

export type { PlanProposal } from '../plan/proposals.ts';

const state = z.enum(['todo', 'doing', 'checking', 'mending', 'completed', 'verified', 'failed', 'blocked', 'held']);
const item = {
  id: z.string(),
  status: z.enum(['TODO', 'IN_PROGRESS', 'COMPLETED', 'FAILED', 'BLOCKED']),
  checkbox: z.string().nullable(),
  notes: z.array(z.string()),
  createdAt: z.number(),
  updatedAt: z.number(),
  changes: z.array(z.string()).optional(),
  isOptional: z.boolean().optional(),
  after: z.array(z.string()).optional(),
  wave: z.number().optional(),
};
const step = z.object({
  ...item,
  description: z.string(),
  state,
  verified: z.boolean(),
  run: z.string().nullable(),
  check: z.string().nullable(),
  isCheckOnce: z.boolean().optional(),
  codeFileLinks: z.array(z.object({ displayText: z.string(), filePath: z.string(), line: z.number().optional() })),
});
const taskHead = z.object({
  ...item,
  title: z.string(),
  phase: z.enum(['PLAN', 'DO', 'CHECK', 'ACT']),
  state: state.nullable(),
});
const plan: z.ZodType<Plan> = z.object({
  tasks: z.array(taskHead.extend({ steps: z.array(step) })),
  checks: z.array(z.string()).optional(),
  tick: z.string().optional(),
  source: z.object({ path: z.string(), save: z.boolean() }).optional(),
});

export const planEvents = [
  z.object({ type: z.literal('plan'), plan }),
  /** One task or step alone, so that ticking a long plan doesn't journal all of it each time. */
  z.object({ type: z.literal('plan_item'), task: taskHead, step: step.optional() }),
] as const;
export type PlanEvent = z.infer<(typeof planEvents)[number]>;
