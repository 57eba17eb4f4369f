import * as z from 'zod';

export const questionSpec = z.object({
  /**
   * `command` can be edited. `write` has a diff as its subject. `choice` is a menu. `action` is any other yes or no.
   * `step` (do it by hand) and `limit` (go on past a limit) are put only to a person at a dashboard.
   * `plan` has a drafted plan as its subject, and also takes the texts of `PLAN_ANSWERS`.
   */
  kind: z.enum(['command', 'write', 'action', 'choice', 'step', 'limit', 'plan']),
  prompt: z.string(),
  subject: z.string(),
  /** The node that waits for the answer. */
  node: z.string().optional(),
  /** The name of the agent that asks, unless it is the main one. */
  asker: z.string().optional(),
  warnings: z.array(z.string()).optional(),
  notes: z.array(z.string()).optional(),
  /** What answering "always" will allow from now on. Without it, that answer is not offered. */
  always: z.string().optional(),
  /** The command only reads the project, and the answer "reads" allows all such. */
  reads: z.boolean().optional(),
  /** For `plan`, the absolute path of the file that "edit" opens. */
  file: z.string().optional(),
  /** How many commands of the plan's file the answer "all" approves. Without it, that answer is not offered. */
  all: z.number().optional(),
  /** The entries of a `choice`, or the words that an `action` takes besides yes and no. */
  options: z.array(z.string()).optional(),
});
export type QuestionSpec = z.infer<typeof questionSpec>;

export const answer = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['yes', 'always', 'all', 'reads']) }),
  z.object({ kind: z.literal('no'), reason: z.string().optional() }),
  /** An edited command, a chosen option or a custom prompt. */
  z.object({ kind: z.literal('text'), text: z.string() }),
  /** Nobody was there to answer. */
  z.object({ kind: z.literal('nobody') }),
]);
export type Answer = z.infer<typeof answer>;
