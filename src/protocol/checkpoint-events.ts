import * as z from 'zod';

export const checkpointEvents = [
  z.object({ type: z.literal('checkpoint') }),
  z.object({ type: z.literal('restored') }),
] as const;
export type CheckpointEvent = z.infer<(typeof checkpointEvents)[number]>;
