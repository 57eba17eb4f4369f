import * as z from 'zod';
import type { PlanDelta } from '../plan/delta.ts';
import { DOUBT_KINDS, type Plan } from '../plan/model.ts';

export type { PlanProposal } from '../plan/proposals.ts';

const state = z.enum(['todo', 'doing', 'checking', 'mending', 'completed', 'verified', 'failed', 'blocked', 'held']);
const proof = z.enum(['turned', 'passed', 'tests_changed', 'doubted', 'broken']).optional();
const texts = z.array(z.string()).optional();
const item = {
  id: z.string(),
  status: z.enum(['TODO', 'IN_PROGRESS', 'COMPLETED', 'FAILED', 'BLOCKED']),
  checkbox: z.string().nullable(),
  notes: z.array(z.string()),
  createdAt: z.number(),
  updatedAt: z.number(),
  changes: z.array(z.string()).optional(),
  isOptional: z.boolean().optional(),
  isManual: z.boolean().optional(),
  isCheckOnly: z.boolean().optional(),
  choices: z
    .array(z.object({ key: z.enum(['model', 'with']), value: z.string(), isLowerCase: z.boolean() }))
    .optional(),
  after: z.array(z.string()).optional(),
  wave: z.number().optional(),
  proof,
  lastProof: proof,
  brokenBy: z.string().optional(),
  testsChanged: texts,
  doubts: z.array(z.object({ kind: z.enum(DOUBT_KINDS), detail: z.string() })).optional(),
  failingTest: z.string().optional(),
  tests: z
    .object({ passed: z.number(), failed: z.number(), skipped: z.number(), turned: z.array(z.string()) })
    .optional(),
  isAccepted: z.boolean().optional(),
  isUnread: z.boolean().optional(),
  reason: z.string().optional(),
  standingChecks: texts,
  hasRun: z.boolean().optional(),
};
const step = z.object({
  ...item,
  description: z.string(),
  state,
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
const planHead = z.object({
  title: z.string().optional(),
  checks: texts,
  tick: z.string().optional(),
  range: z.string().optional(),
  source: z
    .object({
      path: z.string(),
      save: z.boolean(),
      checks: texts,
      projectChecks: texts,
      build: z.string().optional(),
      hasNoProjectChecks: z.boolean().optional(),
      only: texts,
      skip: texts,
      branch: z.string().optional(),
    })
    .optional(),
});
const plan: z.ZodType<Plan> = planHead.extend({ tasks: z.array(taskHead.extend({ steps: z.array(step) })) });
const unchanged = z.tuple([z.string(), z.string()]);
const delta: z.ZodType<PlanDelta> = planHead.extend({
  tasks: z.array(z.union([unchanged, taskHead.extend({ steps: z.array(z.union([unchanged, step])) })])),
});

/** The steps that an undo of these checkpoints reopened, as they were, for a redo to put back. */
export const reopened = z.object({
  type: z.literal('reopened'),
  checkpoints: z.array(z.number()),
  steps: z.array(step),
});

export const planEvents = [
  z.object({ type: z.literal('plan'), plan }),
  z.object({ type: z.literal('plan_revised'), delta }),
  /** One task or step alone, so that ticking a long plan doesn't journal all of it each time. */
  z.object({ type: z.literal('plan_item'), task: taskHead, step: step.optional() }),
] as const;
export type PlanEvent = z.infer<(typeof planEvents)[number]>;
