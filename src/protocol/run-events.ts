import * as z from 'zod';
import type { Attempt } from '../../machines/attempt.ts';
import { review } from './review.ts';

export type { Attempt };
export type { Run } from '../../machines/run.ts';

const attempt = z.object({
  stage: z.enum(['idle', 'working', 'proving', 'reviewing', 'waiting', 'landed', 'rejected']),
  conversation: z.string().optional(),
  misses: z.object({ check: z.string().nullable(), count: z.number() }).optional(),
  askedAbout: z.array(z.enum(['tests', 'doubts', 'files', 'secrets'])).optional(),
  behind: z.string().optional(),
}) satisfies z.ZodType<Attempt>;

const stepWork = z.object({
  commit: z.string().optional(),
  /** The branch that holds work which did not land. */
  keptAt: z.string().optional(),
  /** Every such branch that it has had. */
  allKept: z.array(z.string()).optional(),
  /** A commit of what its `run:` left, from before its check. */
  commandWork: z.string().optional(),
  /** What its worker made that no commit holds, and the folder that has a copy. */
  leftOut: z.array(z.string()).optional(),
  leftOutIn: z.string().optional(),
  files: z.array(z.string()).optional(),
  added: z.number().optional(),
  removed: z.number().optional(),
  /** What its model wanted later steps to know. */
  note: z.string().optional(),
  /** What its worker wants its commit to be called. */
  subject: z.string().optional(),
  /** What was asked for, if a reply added it to the plan. */
  request: z.string().optional(),
  review: review.optional(),
  /** These three are given only to carry an earlier launch's totals over. */
  tries: z.number().optional(),
  ms: z.number().optional(),
  cost: z.number().optional(),
});
export type StepWork = z.infer<typeof stepWork>;

const branchWork = z.object({
  /** The branch that it started from, unless that was a detached `HEAD`. */
  base: z.string().optional(),
  /** The commit of that branch on which it was begun, or last put. */
  start: z.string().optional(),
  /** Its newest commit that Wilk knows of, once it has work. */
  tip: z.string().optional(),
  /** The files that its checks last ran on, and the checks that passed and failed there. */
  provedTree: z.string().optional(),
  passed: z.array(z.string()).optional(),
  failed: z.array(z.string()).optional(),
  /** The step that the last landing could not put on the base, and why. */
  stuck: z.object({ id: z.string(), reason: z.string() }).nullish(),
  /** The steps that reached the base by a squash, which leaves no trailers there. */
  squashed: z
    .array(z.object({ plan: z.string(), planId: z.string(), key: z.string(), check: z.string().optional() }))
    .optional(),
});
export type BranchWork = z.infer<typeof branchWork>;

export const runFacts = [
  /** The session works on this branch from now on. `earlier` is what its earlier launches took. */
  z.object({
    type: z.literal('branch'),
    name: z.string(),
    sandbox: z.boolean(),
    earlier: z.object({ ms: z.number(), cost: z.number().optional() }),
  }),
  z.object({ type: z.literal('branch_work'), ...branchWork.shape }),
  z.object({ type: z.literal('step_work'), id: z.string(), ...stepWork.shape }),
] as const;

export const runEvents = [
  /** A move of the run machine, or of one step's attempt. */
  z.object({
    type: z.literal('run'),
    status: z.enum(['idle', 'running']),
    move: z.string(),
    step: z.object({ id: z.string(), attempt }).optional(),
  }),
] as const;
