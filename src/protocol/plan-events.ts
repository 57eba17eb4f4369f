import * as z from 'zod';
import type { Plan } from '../plan/model.ts';

const item = {
  id: z.string(),
  status: z.enum(['TODO', 'IN_PROGRESS', 'COMPLETED', 'FAILED', 'BLOCKED']),
  checkbox: z.string().nullable(),
  createdAt: z.number(),
  updatedAt: z.number(),
};
const step = z.object({
  ...item,
  description: z.string(),
  verified: z.boolean(),
  run: z.string().nullable(),
  check: z.string().nullable(),
  notes: z.array(z.string()),
  codeFileLinks: z.array(z.object({ displayText: z.string(), filePath: z.string() })),
});
const taskHead = z.object({ ...item, title: z.string(), phase: z.enum(['PLAN', 'DO', 'CHECK', 'ACT']) });
const plan: z.ZodType<Plan> = z.object({ tasks: z.array(taskHead.extend({ steps: z.array(step) })) });

export const planEvents = [
  z.object({ type: z.literal('plan'), plan }),
  /** One task or step alone, so that ticking a long plan doesn't journal all of it each time. */
  z.object({ type: z.literal('plan_item'), task: taskHead, step: step.optional() }),
] as const;
export type PlanEvent = z.infer<(typeof planEvents)[number]>;

/** What `commit` takes in order to change the plan. */
export type PlanProposal = PlanEvent;
