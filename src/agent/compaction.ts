import type { Agent, Ending } from './agent.ts';

/** SEAM: `/compact`. */
export async function compactNow(_agent: Agent): Promise<Ending> {
  throw new Error('SEAM');
}
