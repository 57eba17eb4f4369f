import * as z from 'zod';

// Small models send a step as a bare string, an id as a number, and a status in lower case.
const step = z.preprocess(
  (given) => (typeof given === 'string' ? { description: given } : given),
  z.object({ description: z.string(), check: z.string().optional() }),
);
const id = z.coerce.string().optional();
const status = z.preprocess(
  (given) => (typeof given === 'string' ? given.toUpperCase() : given),
  z.enum(['TODO', 'IN_PROGRESS', 'COMPLETED', 'FAILED', 'BLOCKED']),
);

export const planArguments = z.object({
  action: z.enum(['create', 'add_task', 'update', 'update_task', 'complete_step', 'view']),
  tasks: z.array(z.object({ title: z.string(), steps: z.array(step).optional() })).optional(),
  markdown: z.string().optional(),
  taskId: id,
  stepId: id,
  title: z.string().optional(),
  description: z.string().optional(),
  status: status.optional(),
  reason: z.string().optional(),
  subject: z.string().optional(),
});
export type PlanArguments = z.infer<typeof planArguments>;

/** The task or step that a call is about. A `stepId` of `1` beside a `taskId` of `2` is `2.1`. */
export function idNamedIn({ taskId, stepId }: PlanArguments): string | undefined {
  return taskId && stepId && !stepId.includes('.') ? `${taskId}.${stepId}` : stepId || taskId || undefined;
}
