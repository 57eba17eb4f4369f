import * as z from 'zod';
import type { Attempt } from '../../machines/run.ts';

export type { Attempt, Run } from '../../machines/run.ts';

const attempt = z.object({
  stage: z.enum(['open', 'proving', 'proved', 'landed']),
  conversation: z.string().optional(),
  misses: z.object({ check: z.string().nullable(), count: z.number() }).optional(),
}) satisfies z.ZodType<Attempt>;

export const runEvents = [
  /** A move of the run machine, with the one attempt that it changed. */
  z.object({
    type: z.literal('run'),
    status: z.enum(['idle', 'running']),
    step: z.object({ id: z.string(), attempt }).optional(),
  }),
] as const;
